/* Serves Depot through the skeleton that soapcpp2 makes of depot.h. */

#include "Depot.nsmap"
#include "report.h"

int ns1__ship(struct soap *soap, struct ns1__Parcel parcel, int limit, struct ns1__shipResponse *response) {
    static struct ns1__Refusal refusal;
    static struct SOAP_ENV__Detail detail = {.ns1__Refusal = &refusal};
    if (parcel.count > limit) {
        refusal = (struct ns1__Refusal){parcel.label, parcel.count - limit};
        soap_receiver_fault(soap, "too many", NULL);
        soap->fault->detail = &detail;
        return SOAP_FAULT;
    }
    show_parcel(soap, &parcel);
    response->shipped = parcel;
    return SOAP_OK;
}

int main(void) {
    struct soap *soap = soap_new1(SOAP_C_UTFSTRING | SOAP_XML_STRICT);
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    if (!soap_valid_socket(soap_bind(soap, "127.0.0.1", 0, 8))) return EXIT_FAILURE;
    getsockname(soap->master, (struct sockaddr *)&address, &size);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", ntohs(address.sin_port));
    while (soap_valid_socket(soap_accept(soap))) {
        soap_serve(soap);
        soap_end(soap);
    }
    return EXIT_FAILURE;
}
