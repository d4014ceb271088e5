// Calls Lab with node-soap. Arguments: the WSDL's URL and the SOAP version.

const assert = require('node:assert');
const soap = require('soap');
const { OPTIONS, sendable, show } = require('./report');

async function showFault(call) {
  const error = await call.then(() => assert.fail('no fault'), (error) => error);
  const fault = error.root.Envelope.Body.Fault;
  show('fault', (fault.faultcode ?? fault.Code.Value).split(':').pop());
  return { reason: fault.faultstring ?? fault.Reason.Text.$value, ...(fault.detail ?? fault.Detail) };
}

async function main(wsdl, version) {
  const lab = await soap.createClientAsync(wsdl, { ...OPTIONS, forceSoap12Headers: version === '1.2' });

  const [samples] = await lab.samplesAsync({});
  for (const sample of samples.return) {
    show('sample', sample);
    await lab.echoAsync({ sample: sendable(sample) });
  }
  const [shapes] = await lab.shapesAsync({});
  await lab.mirrorAsync({ shapes: shapes.return });

  await lab.reserveAsync({ count: 1 });
  const { item, missing } = (await showFault(lab.reserveAsync({ count: 9 }))).Shortage;
  show('shortage', { item, missing });
  show('reason', (await showFault(lab.reserveAsync({ count: -1 }))).reason);

  lab.addSoapHeader('<l:Session xmlns:l="urn:lab"><user>Zoë</user><ticket>7</ticket></l:Session>');
  const [greeting, , { Receipt: { holder, serial } }] = await lab.greetAsync({});
  show('greeting', greeting.return);
  show('receipt', { holder, serial });

  lab.changeSoapHeader(0, '<Audit xmlns="urn:audit" soap:mustUnderstand="1"/>');
  await showFault(lab.greetAsync({}));
  lab.clearSoapHeaders();

  await lab.logAsync({ line: ' fin ✓ ' });
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error.stack);
  process.exitCode = 1;
});
