package peer;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.jws.WebParam;
import javax.jws.WebService;
import javax.jws.soap.SOAPBinding;
import javax.xml.bind.annotation.XmlElement;
import javax.xml.bind.annotation.XmlSchemaType;
import javax.xml.datatype.XMLGregorianCalendar;
import javax.xml.ws.Endpoint;
import javax.xml.ws.WebFault;
import javax.xml.ws.soap.MTOM;

/** Depot, written code first. The argument is the style: Document, Rpc or Mtom. */
public final class Server {
    private Server() {}

    public static class Parcel {
        @XmlElement(required = true) public String label;
        public int count;
        public long serial;
        public double weight;
        @XmlElement(required = true) @XmlSchemaType(name = "dateTime") public XMLGregorianCalendar sent;
        @XmlElement(required = true) public byte[] seal;
        public String note;
        @XmlElement public List<String> none = new ArrayList<>(), one = new ArrayList<>(), many = new ArrayList<>();
    }

    public static class Refusal {
        @XmlElement(required = true) public String label;
        public int excess;
    }

    @WebFault(name = "Refusal", targetNamespace = "urn:depot")
    public static class Refused extends Exception {
        private static final long serialVersionUID = 1;
        private final transient Refusal refusal;

        public Refused(String message, Refusal refusal) {
            super(message);
            this.refusal = refusal;
        }

        public Refusal getFaultInfo() {
            return refusal;
        }
    }

    @WebService(targetNamespace = "urn:depot", name = "Depot", serviceName = "Document")
    public static class Document {
        public Parcel ship(@WebParam(name = "parcel") Parcel parcel, @WebParam(name = "limit") int limit) throws Refused {
            return check(parcel, limit);
        }
    }

    @SOAPBinding(style = SOAPBinding.Style.RPC)
    @WebService(targetNamespace = "urn:depot", name = "Depot", serviceName = "Rpc")
    public static class Rpc {
        public Parcel ship(@WebParam(name = "parcel") Parcel parcel, @WebParam(name = "limit") int limit) throws Refused {
            return check(parcel, limit);
        }
    }

    @MTOM
    @WebService(targetNamespace = "urn:depot", name = "Depot", serviceName = "Mtom")
    public static class Mtom {
        public Parcel ship(@WebParam(name = "parcel") Parcel parcel, @WebParam(name = "limit") int limit) throws Refused {
            return check(parcel, limit);
        }
    }

    private static Parcel check(Parcel it, int limit) throws Refused {
        if (it.count > limit) {
            var refusal = new Refusal();
            refusal.label = it.label;
            refusal.excess = it.count - limit;
            throw new Refused("too many", refusal);
        }
        var seal = HexFormat.of().formatHex(it.seal);
        Report.show(it.label, it.count, it.serial, it.weight, it.sent, seal, it.note, it.none, it.one, it.many);
        return it;
    }

    public static void main(String[] arguments) throws IOException {
        var styles = Map.of("Document", new Document(), "Rpc", new Rpc(), "Mtom", new Mtom());
        var http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        var context = http.createContext("/");
        context.getFilters().add(Filter.beforeHandler(
                "media type", exchange -> Report.showMediaType(exchange.getRequestHeaders())));
        Endpoint.create(styles.get(arguments[0])).publish(context);
        http.start();
        System.out.println(http.getAddress().getPort());
    }
}
