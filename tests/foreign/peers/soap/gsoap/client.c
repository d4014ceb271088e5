/* Calls Lab through the stubs of wsdl2h and soapcpp2. Arguments: the WSDL's URL and the SOAP version. */

#include "LabSoap11.nsmap"
#include "report.h"

static struct soap *soap;

static void check(int status) {
    if (status == SOAP_OK) return;
    soap_print_fault(soap, stderr);
    exit(EXIT_FAILURE);
}

static void show_fault(int status) {
    if (status != SOAP_OK) show("fault", strrchr(*soap_faultcode(soap), ':') + 1);
}

/* A null endpoint and action stand for those in the WSDL. */
#define CALL(operation, request, response) soap_call___ns1__##operation(soap, NULL, NULL, request, response)

int main(int count, char **arguments) {
    if (count != 3) return EXIT_FAILURE;
    /* The table's first two rows choose the version: given both ports, wsdl2h writes 1.2 and also reads 1.1. */
    if (!strcmp(arguments[2], "1.1")) {
        for (int row = 0; row < 2; row++) namespaces[row].ns = namespaces[row].in;
    }
    soap = soap_new1(SOAP_C_UTFSTRING | SOAP_XML_STRICT);

    struct ns1__samplesResponse samples;
    check(CALL(samples, &(struct ns1__samples){}, &samples));
    for (int i = 0; i < samples.__sizereturn_; i++) {
        show_sample(&samples.return_[i]);
        check(CALL(echo, &(struct ns1__echo){&samples.return_[i]}, &(struct ns1__echoResponse){0}));
    }
    struct ns1__shapesResponse shapes;
    check(CALL(shapes, &(struct ns1__shapes2){}, &shapes));
    struct ns1__mirror mirror = {shapes.return_};
    /* gSOAP moves a time with no zone from its own zone to UTC, so the server must refuse that. */
    if (CALL(mirror, &mirror, &(struct ns1__mirrorResponse){}) == SOAP_OK) return EXIT_FAILURE;
    if (!strstr(*soap_faultstring(soap), "`shapes.local`: expected a time with no zone")) check(soap->error);
    mirror.shapes->local = NULL;
    check(CALL(mirror, &mirror, &(struct ns1__mirrorResponse){}));

    struct ns1__reserveResponse reserved;
    check(CALL(reserve, &(struct ns1__reserve){1}, &reserved));
    show_fault(CALL(reserve, &(struct ns1__reserve){9}, &reserved));
    struct SOAP_ENV__Detail *detail = soap->version == 1 ? soap->fault->detail : soap->fault->SOAP_ENV__Detail;
    show("item", detail->ns1__Shortage->item);
    printf("missing=%d\n", detail->ns1__Shortage->missing);
    show_fault(CALL(reserve, &(struct ns1__reserve){-1}, &reserved));
    show("reason", *soap_faultstring(soap));

    struct ns1__greetResponse greeting;
    soap->header = &(struct SOAP_ENV__Header){.ns1__Session = &(struct ns1__Session){"Zoë", 7}};
    check(CALL(greet, &(struct ns1__greet){}, &greeting));
    show("greeting", greeting.return_);
    show("holder", soap->header->ns1__Receipt->holder);
    printf("serial=%d\n", soap->header->ns1__Receipt->serial);
    soap->header = NULL;

    check(soap_send___ns1__log(soap, NULL, NULL, &(struct ns1__log){" fin ✓ "}));
    check(soap_recv_empty_response(soap));
}
