<?php
// Calls Depot with SoapClient. The argument is the WSDL's URL.

require __DIR__ . '/report.php';

$depot = new SoapClient($argv[1], OPTIONS);
$parcel = [
    'label' => 'écrou <M6> & ✓',
    'count' => 7,
    'serial' => -9007199254740993,
    'weight' => 2.625,
    'sent' => '2024-02-29T23:59:58Z',
    'seal' => hex2bin('00ff0d0a2d2d'),
    'none' => [],
    'one' => ['a'],
    'many' => ['x', 'y', 'z'],
];

showParcel($depot->ship($parcel, 10));
try {
    $depot->ship($parcel, 3);
} catch (SoapFault $fault) {
    // PHP wraps a detail whose xsi:type it knows in a SoapVar.
    $refusal = $fault->detail->Refusal->enc_value;
    show($refusal->label, $refusal->excess);
}
