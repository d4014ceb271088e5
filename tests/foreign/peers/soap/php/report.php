<?php
// Prints values as tests/foreign/soap_live/report.rs expects them.

// With the default of 14 digits, PHP rounds every double that it writes.
ini_set('precision', '17');

define('OPTIONS', [
    'cache_wsdl' => WSDL_CACHE_NONE,
    'features' => SOAP_SINGLE_ELEMENT_ARRAYS,
    // Beyond its own integers PHP takes a float, which rounds the largest value out of range.
    'typemap' => [[
        'type_ns' => XSD_NAMESPACE,
        'type_name' => 'unsignedLong',
        'from_xml' => fn ($xml) => strip_tags($xml),
        'to_xml' => fn ($digits) => "<number>$digits</number>",
    ]],
]);

function show(string $name, mixed $value): void
{
    if (is_array($value) || is_object($value)) {
        foreach ($value as $key => $member) {
            show(is_int($key) ? $name : $key, $member);
        }
    } elseif ($value !== null) {
        $text = match (true) {
            is_bool($value) => json_encode($value),
            is_float($value) => bin2hex(pack('E', $value)),
            $name === 'when' => milliseconds(new DateTime($value)),
            $name === 'blob' => bin2hex($value),
            default => addcslashes((string) $value, "\r\n"),
        };
        file_put_contents('php://stdout', "$name=$text\n");
    }
}

function milliseconds(DateTime $time): int
{
    return $time->getTimestamp() * 1000 + (int) $time->format('v');
}
