<?php
// `php peer.php URL` calls the server at URL; `php -S ADDRESS peer.php` serves.

const OPTIONS = ['encoding' => 'UTF-8', 'escaping' => 'markup'];

function typed(string $text, string $type): object
{
    xmlrpc_set_type($text, $type);
    return $text;
}

function sample(): array
{
    return [
        'texts' => ['', '  padded  ', 'Zoë 日本語', '<a href="x">&\'</a>]]>', "one\ntwo\tthree", '😀'],
        'ints' => [-2147483648, 2147483647],
        'doubles' => [1.5, 3.0, 1e300],
        'flag' => true,
        'holes' => [0],
        'lists' => [[], [1], [1, 2, 3]],
        'when' => typed('20240229T12:34:56', 'datetime'),
        'bytes' => typed(implode(array_map('chr', range(0, 255))), 'base64'),
    ];
}

function same(mixed $found, mixed $expected): bool
{
    return serialize($found) === serialize($expected);
}

function fault(int $code, string $text): array
{
    return ['faultCode' => $code, 'faultString' => $text];
}

function serve(): void
{
    $methods = [
        'swap' => fn ($_, $args) => same($args, [sample()]) ? sample() : fault(1, 'another sample'),
        'greet' => fn ($_, $args) => ($args[1] ?? 'Dear') . " $args[0]",
        'refuse' => fn () => fault(7, 'Zoë <b>'),
    ];
    $server = xmlrpc_server_create();
    foreach ($methods as $name => $method) {
        xmlrpc_server_register_method($server, $name, $method);
    }
    // The reply is labelled text/html, as PHP's are unless a script says otherwise.
    echo xmlrpc_server_call_method($server, file_get_contents('php://input'), null, OPTIONS);
}

function expect(string $url, string $method, array $args, mixed $expected): void
{
    $request = xmlrpc_encode_request($method, $args, OPTIONS);
    $http = ['method' => 'POST', 'header' => 'Content-Type: text/xml', 'content' => $request];
    $reply = file_get_contents($url, false, stream_context_create(['http' => $http]));
    if (!same(xmlrpc_decode($reply, 'UTF-8'), $expected)) {
        throw new Exception("$method gave $reply");
    }
}

if (PHP_SAPI === 'cli') {
    expect($argv[1], 'swap', [sample()], sample());
    expect($argv[1], 'greet', ['Zoë', false], 'Dear Zoë');
    expect($argv[1], 'refuse', [], fault(7, '{"Sealed":"Zoë <b>"}'));
    echo "ok\n";
} else {
    serve();
}
