package peer;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.xml.ws.BindingProvider;
import javax.xml.ws.WebServiceFeature;
import javax.xml.ws.handler.MessageContext;
import javax.xml.ws.soap.AddressingFeature;
import javax.xml.ws.soap.MTOMFeature;
import javax.xml.ws.soap.SOAPFaultException;
import lab.Vault;
import lab.VaultService;

/** Calls Vault in both SOAP versions with MTOM, and insists on WS-Addressing in each reply. */
public class VaultClient {
    public static void main(String[] arguments) {
        WebServiceFeature[] features = {new MTOMFeature(), new AddressingFeature(true, true)};
        var service = new VaultService();
        call(service.getVaultSoap11(features));
        call(service.getVaultSoap12(features));
    }

    private static void call(Vault vault) {
        byte[] data = new byte[100_000];
        byte[] reversed = new byte[data.length];
        for (int at = 0; at < data.length; at++) {
            data[at] = reversed[data.length - 1 - at] = (byte) at;
        }
        System.out.println("reversed: " + Arrays.equals(vault.reverse(data), reversed));
        var reply = ((BindingProvider) vault).getResponseContext();
        var headers = (Map<?, ?>) reply.get(MessageContext.HTTP_RESPONSE_HEADERS);
        System.out.println(((List<?>) headers.get("Content-Type")).get(0).toString().split(";")[0]);
        try {
            vault.reverse(new byte[0]);
        } catch (SOAPFaultException fault) {
            System.out.println("fault: " + fault.getFault().getFaultString());
        }
        try {
            vault.open();
        } catch (lab.Locked_Exception locked) {
            System.out.println("locked: " + locked.getFaultInfo().getCode());
        }
    }
}
