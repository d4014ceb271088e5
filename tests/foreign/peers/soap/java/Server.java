package peer;

import static peer.Report.show;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.util.List;
import javax.jws.Oneway;
import javax.jws.WebMethod;
import javax.jws.WebParam;
import javax.jws.WebService;
import javax.xml.bind.annotation.XmlAttribute;
import javax.xml.bind.annotation.XmlSchemaType;
import javax.xml.datatype.XMLGregorianCalendar;
import javax.xml.namespace.QName;
import javax.xml.soap.SOAPConstants;
import javax.xml.soap.SOAPException;
import javax.xml.soap.SOAPFactory;
import javax.xml.ws.Endpoint;
import javax.xml.ws.Holder;
import javax.xml.ws.WebFault;
import javax.xml.ws.soap.SOAPBinding;
import javax.xml.ws.soap.SOAPFaultException;

/** A JAX-WS service written code first. The argument is the SOAP version: 1.1 or 1.2. */
@WebService(targetNamespace = "urn:lab", serviceName = "Lab")
public class Server {
    public enum Colour { Red, DarkBlue }

    public static class Part {
        public String name;
        public int count;
    }

    public static class Sample {
        public String text, note;
        public boolean flag;
        public int small;
        public long big;
        public BigInteger huge;
        public List<Double> ratios;
        public BigDecimal price;
        @XmlSchemaType(name = "dateTime") public XMLGregorianCalendar when;
        @XmlSchemaType(name = "date") public XMLGregorianCalendar day;
        public byte[] blob;
        public Colour colour;
        public List<String> tags;
        public Part spare;
        public List<Part> parts;
        @XmlAttribute public String label;
    }

    public static class Session {
        public String user;
        public int ticket;
    }

    public static class Receipt {
        public String holder;
        public int serial;
    }

    public static class Shortage {
        public String item = "écrou <M6>";
        public int missing;
    }

    @WebFault(name = "Shortage", targetNamespace = "urn:lab")
    public static class TooFew extends Exception {
        private static final long serialVersionUID = 1;
        private final transient Shortage shortage;

        public TooFew(String message, Shortage shortage) {
            super(message);
            this.shortage = shortage;
        }

        public Shortage getFaultInfo() {
            return shortage;
        }
    }

    private static boolean isSoap12;

    public Sample echo(@WebParam(name = "sample") Sample sample) {
        show("sample", sample);
        return sample;
    }

    public void reserve(@WebParam(name = "count") int count) throws TooFew {
        if (count < 0) throw sendersFault("négatif");
        if (count > 5) {
            var shortage = new Shortage();
            shortage.missing = count - 5;
            throw new TooFew("too few", shortage);
        }
    }

    public String greet(
            @WebParam(name = "Session", header = true) Session session,
            @WebParam(name = "Receipt", header = true, mode = WebParam.Mode.OUT) Holder<Receipt> receipt) {
        show("session", session);
        receipt.value = new Receipt();
        receipt.value.holder = session.user;
        receipt.value.serial = session.ticket + 1;
        return "¡Hola, " + session.user + "!";
    }

    @Oneway
    public void log(@WebParam(name = "line") String line) {
        show("line", line);
    }

    private static SOAPFaultException sendersFault(String reason) {
        var protocol = isSoap12 ? SOAPConstants.SOAP_1_2_PROTOCOL : SOAPConstants.SOAP_1_1_PROTOCOL;
        var code = isSoap12
                ? SOAPConstants.SOAP_SENDER_FAULT
                : new QName(SOAPConstants.URI_NS_SOAP_1_1_ENVELOPE, "Client");
        try {
            return new SOAPFaultException(SOAPFactory.newInstance(protocol).createFault(reason, code));
        } catch (SOAPException error) {
            throw new IllegalStateException(error);
        }
    }

    @WebMethod(exclude = true)
    public static void main(String[] arguments) throws IOException {
        isSoap12 = arguments[0].equals("1.2");
        var binding = isSoap12 ? SOAPBinding.SOAP12HTTP_BINDING : SOAPBinding.SOAP11HTTP_BINDING;
        var http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        Endpoint.create(binding, new Server()).publish(http.createContext("/Lab"));
        http.start();
        System.out.println(http.getAddress().getPort());
    }
}
