package peer;

import depot.Depot;
import depot.Parcel;
import depot.Refused;
import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.namespace.QName;
import javax.xml.ws.BindingProvider;
import javax.xml.ws.Service;
import javax.xml.ws.handler.MessageContext;

/** Calls Depot through the classes that wsimport made. Arguments: the WSDL's URL and the style. */
public final class Client {
    private Client() {}

    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) throws Exception {
        var service = Service.create(URI.create(arguments[0]).toURL(), new QName("urn:depot", arguments[1]));
        Depot depot = service.getPort(Depot.class);

        var parcel = new Parcel();
        parcel.setLabel("écrou <M6> & ✓");
        parcel.setCount(7);
        parcel.setSerial(-9007199254740993L);
        parcel.setWeight(2.625);
        parcel.setSent(DatatypeFactory.newInstance().newXMLGregorianCalendar("2024-02-29T23:59:58Z"));
        parcel.setSeal(HexFormat.of().parseHex("00ff0d0a2d2d"));
        parcel.getOne().add("a");
        parcel.getMany().addAll(List.of("x", "y", "z"));

        Parcel it = depot.ship(parcel, 10);
        var headers = ((BindingProvider) depot).getResponseContext().get(MessageContext.HTTP_RESPONSE_HEADERS);
        Report.showMediaType((Map<String, List<String>>) headers);
        Report.show(it.getLabel(), it.getCount(), it.getSerial(), it.getWeight(), it.getSent(),
                HexFormat.of().formatHex(it.getSeal()), it.getNote(), it.getNone(), it.getOne(), it.getMany());
        try {
            depot.ship(parcel, 3);
        } catch (Refused fault) {
            Report.show(fault.getFaultInfo().getLabel(), fault.getFaultInfo().getExcess());
        }
    }
}
