package peer;

import static peer.Report.show;

import java.net.URI;
import java.util.List;
import java.util.Set;
import javax.xml.namespace.QName;
import javax.xml.soap.SOAPException;
import javax.xml.ws.BindingProvider;
import javax.xml.ws.Holder;
import javax.xml.ws.Service;
import javax.xml.ws.handler.MessageContext;
import javax.xml.ws.handler.soap.SOAPHandler;
import javax.xml.ws.handler.soap.SOAPMessageContext;
import javax.xml.ws.soap.SOAPFaultException;
import lab.Lab;
import lab.Receipt;
import lab.Sample;
import lab.Session;
import lab.Shortage_Exception;

/** Calls Lab through the classes that wsimport made. Arguments: the WSDL's URL and the SOAP version. */
public final class Client {
    private Client() {}

    public static void main(String[] arguments) throws Exception {
        var service = Service.create(URI.create(arguments[0]).toURL(), new QName("urn:lab", "LabService"));
        Lab lab = service.getPort(new QName("urn:lab", "LabSoap" + arguments[1].replace(".", "")), Lab.class);
        var receipt = new Holder<Receipt>();

        for (Sample sample : lab.samples(null, receipt)) {
            show("sample", sample);
            lab.echo(sample, null, receipt);
        }
        lab.mirror(lab.shapes(null, receipt), null, receipt);

        var binding = ((BindingProvider) lab).getBinding();
        binding.setHandlerChain(List.of(new Inspector(false)));
        lab.reserve(1, null, receipt);
        try {
            lab.reserve(9, null, receipt);
        } catch (Shortage_Exception fault) {
            show("shortage", fault.getFaultInfo());
        }
        try {
            lab.reserve(-1, null, receipt);
        } catch (SOAPFaultException fault) {
            show("reason", fault.getFault().getFaultString());
        }

        var session = new Session();
        session.setUser("Zoë");
        session.setTicket(7);
        show("greeting", lab.greet(session, receipt));
        show("receipt", receipt.value);

        binding.setHandlerChain(List.of(new Inspector(true)));
        try {
            lab.greet(session, receipt);
        } catch (SOAPFaultException fault) {
            binding.setHandlerChain(List.of());
        }

        lab.log(" fin ✓ ", null);
    }

    /** Shows each fault's code, which a typed exception lacks, and can add an unknown mandatory block. */
    private record Inspector(boolean audits) implements SOAPHandler<SOAPMessageContext> {
        @Override
        public boolean handleMessage(SOAPMessageContext context) {
            try {
                if (audits) {
                    var header = context.getMessage().getSOAPHeader();
                    header.addHeaderElement(new QName("urn:audit", "Audit")).setMustUnderstand(true);
                }
                return true;
            } catch (SOAPException error) {
                throw new IllegalStateException(error);
            }
        }

        @Override
        public boolean handleFault(SOAPMessageContext context) {
            try {
                var code = context.getMessage().getSOAPBody().getFault().getFaultCodeAsQName();
                show("fault", code.getLocalPart());
                return true;
            } catch (SOAPException error) {
                throw new IllegalStateException(error);
            }
        }

        @Override
        public void close(MessageContext context) {}

        @Override
        public Set<QName> getHeaders() {
            return Set.of();
        }
    }
}
