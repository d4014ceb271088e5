<?php
// Calls Lab with SoapClient. Arguments: the WSDL's URL and the SOAP version.

require __DIR__ . '/report.php';

function showFault(callable $call): SoapFault
{
    try {
        $call();
    } catch (SoapFault $fault) {
        show('fault', preg_replace('/.*:/', '', $fault->faultcode));
        return $fault;
    }
    throw new LogicException('no fault');
}

$version = ['1.1' => SOAP_1_1, '1.2' => SOAP_1_2][$argv[2]];
$lab = new SoapClient($argv[1], ['soap_version' => $version] + OPTIONS);

foreach ($lab->samples()->return as $sample) {
    show('sample', $sample);
    $lab->echo(['sample' => $sample]);
}
$lab->mirror(['shapes' => $lab->shapes()->return]);

$lab->reserve(['count' => 1]);
show('shortage', showFault(fn () => $lab->reserve(['count' => 9]))->detail->Shortage);
show('reason', showFault(fn () => $lab->reserve(['count' => -1]))->faultstring);

$session = new SoapHeader('urn:lab', 'Session', ['user' => 'Zoë', 'ticket' => 7], true);
show('greeting', $lab->__soapCall('greet', [], null, $session, $headers)->return);
show('receipt', $headers['Receipt']);

$audit = new SoapHeader('urn:audit', 'Audit', null, true);
showFault(fn () => $lab->__soapCall('greet', [], null, $audit));

$lab->log(['line' => ' fin ✓ ']);
