package peer;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import javax.jws.WebMethod;
import javax.jws.WebParam;
import javax.jws.WebService;
import javax.xml.ws.Action;
import javax.xml.ws.Endpoint;
import javax.xml.ws.soap.Addressing;
import javax.xml.ws.soap.MTOM;
import javax.xml.ws.soap.SOAPBinding;

/** A JAX-WS service with MTOM that requires WS-Addressing. The argument is the SOAP version. */
@MTOM
@Addressing(required = true)
@WebService(targetNamespace = "urn:vault", name = "Vault")
public class VaultServer {
    private static volatile String lastContentType;

    public byte[] reverse(@WebParam(name = "data") byte[] data) {
        byte[] reversed = new byte[data.length];
        for (int at = 0; at < data.length; at++) {
            reversed[data.length - 1 - at] = data[at];
        }
        return reversed;
    }

    @Action(input = "urn:vault/asking", output = "urn:vault/telling")
    public String label(@WebParam(name = "data") byte[] data) {
        return data.length + " bytes in " + lastContentType.split(";")[0];
    }

    @WebMethod(exclude = true)
    public static void main(String[] arguments) throws IOException {
        var isSoap12 = arguments[0].equals("1.2");
        var binding = isSoap12 ? SOAPBinding.SOAP12HTTP_BINDING : SOAPBinding.SOAP11HTTP_BINDING;
        var http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        var context = http.createContext("/Vault");
        context.getFilters().add(Filter.beforeHandler("notes the content type",
                exchange -> lastContentType = exchange.getRequestHeaders().getFirst("Content-Type")));
        Endpoint.create(binding, new VaultServer()).publish(context);
        http.start();
        System.out.println(http.getAddress().getPort());
    }
}
