<?php
// Serves Depot with SoapServer, under `php -S`, from the WSDL in the working directory.

require __DIR__ . '/report.php';

function ship(object $parcel, int $limit): object
{
    if ($parcel->count > $limit) {
        $refusal = ['label' => $parcel->label, 'excess' => $parcel->count - $limit];
        throw new SoapFault('Server', 'too many', null, $refusal, 'Refusal');
    }
    showParcel($parcel);
    return $parcel;
}

$server = new SoapServer('Php.wsdl', OPTIONS);
$server->addFunction('ship');
$server->handle();
