// Serves Lab with node-soap, from the WSDL in the working directory. The argument is the SOAP version.

const fs = require('node:fs');
const http = require('node:http');
const soap = require('soap');
const { OPTIONS, sendable, show } = require('./report');

const isSoap12 = process.argv[2] === '1.2';

function fault(isSenders, reason, detail) {
  const Fault = isSoap12
    ? { Code: { Value: isSenders ? 'soap:Sender' : 'soap:Receiver' }, Reason: { Text: reason }, Detail: detail }
    : { faultcode: isSenders ? 'soap:Client' : 'soap:Server', faultstring: reason, detail };
  return { Fault };
}

const lab = {
  echo({ sample }) {
    show('sample', sample);
    return { return: sendable(sample) };
  },
  reserve({ count }) {
    if (count < 0) throw fault(true, 'négatif');
    if (count > 5) throw fault(false, 'too few', { Shortage: { item: 'écrou <M6>', missing: count - 5 } });
    return {};
  },
  greet(_request, _callback, { Session: { user, ticket } }) {
    show('session', { user, ticket });
    return { return: `¡Hola, ${user}!` };
  },
  log({ line }) {
    show('line', line);
  },
};

function receipt(method, _request, headers) {
  if (method !== 'greet') return '';
  const { user, ticket } = headers.Session;
  return `<l:Receipt xmlns:l="urn:lab"><holder>${user}</holder><serial>${Number(ticket) + 1}</serial></l:Receipt>`;
}

const listener = http.createServer().listen(0, '127.0.0.1', () => {
  const server = soap.listen(listener, {
    ...OPTIONS,
    path: '/Lab',
    xml: fs.readFileSync('lab.wsdl', 'utf8'),
    services: { LabService: { LabSoap11: lab } },
    forceSoap12Headers: isSoap12,
    callback: () => console.log(listener.address().port),
  });
  server.addSoapHeader(receipt);
});
