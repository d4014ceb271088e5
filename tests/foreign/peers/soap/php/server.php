<?php
// Serves Lab with SoapServer, under `php -S`, from the WSDL in the working directory.

require __DIR__ . '/report.php';

final class Lab
{
    private object $session;

    public function __construct(private SoapServer $server)
    {
    }

    // SoapServer hands each header block to the method of its name.
    public function Session(object $session): void
    {
        $this->session = $session;
    }

    public function echo(object $request): array
    {
        show('sample', $request->sample);
        return ['return' => $request->sample];
    }

    public function reserve(object $request): array
    {
        if ($request->count < 0) {
            throw new SoapFault('Client', 'négatif');
        }
        if ($request->count > 5) {
            $shortage = ['item' => 'écrou <M6>', 'missing' => $request->count - 5];
            throw new SoapFault('Server', 'too few', null, $shortage, 'Shortage');
        }
        return [];
    }

    public function greet(): array
    {
        show('session', $this->session);
        $receipt = ['holder' => $this->session->user, 'serial' => $this->session->ticket + 1];
        $this->server->addSoapHeader(new SoapHeader('urn:lab', 'Receipt', $receipt));
        return ['return' => "¡Hola, {$this->session->user}!"];
    }

    public function log(object $request): void
    {
        show('line', $request->line);
    }
}

$server = new SoapServer('lab.wsdl', OPTIONS);
$server->setObject(new Lab($server));
$server->handle();
