/* Serves Lab through the skeleton of wsdl2h and soapcpp2, in the SOAP version of each request. */

#include "LabSoap11.nsmap"
#include "report.h"

int __ns1__echo(struct soap *soap, struct ns1__echo *request, struct ns1__echoResponse *response) {
    show_sample(request->sample);
    response->return_ = request->sample;
    return soap->error;
}

int __ns1__reserve(struct soap *soap, struct ns1__reserve *request, struct ns1__reserveResponse *response) {
    static struct ns1__Shortage shortage = {"écrou <M6>", 0};
    static struct SOAP_ENV__Detail detail = {.ns1__Shortage = &shortage};
    (void)response;
    if (request->count < 0) return soap_sender_fault(soap, "négatif", NULL);
    if (request->count <= 5) return SOAP_OK;
    shortage.missing = request->count - 5;
    soap_receiver_fault(soap, "too few", NULL);
    *(soap->version == 1 ? &soap->fault->detail : &soap->fault->SOAP_ENV__Detail) = &detail;
    return SOAP_FAULT;
}

int __ns1__greet(struct soap *soap, struct ns1__greet *request, struct ns1__greetResponse *response) {
    static struct ns1__Receipt receipt;
    static char greeting[100];
    const struct ns1__Session *session = soap->header->ns1__Session;
    (void)request;
    show("user", session->user);
    printf("ticket=%d\n", session->ticket);
    receipt = (struct ns1__Receipt){session->user, session->ticket + 1};
    snprintf(greeting, sizeof greeting, "¡Hola, %s!", session->user);
    *soap->header = (struct SOAP_ENV__Header){.ns1__Receipt = &receipt};
    response->return_ = greeting;
    return SOAP_OK;
}

int __ns1__log(struct soap *soap, struct ns1__log *request) {
    show("line", request->line);
    return soap_send_empty_response(soap, 202);
}

/* The skeleton also wants the operations that only clients call, and each again for the second
 * binding, though it gives the first every request. */
#define UNUSED __attribute__((unused))
#define REFUSE(operation, ...) int __ns1__##operation(struct soap *soap UNUSED, __VA_ARGS__) { return SOAP_NO_METHOD; }
#define REFUSE_CALL(operation, in, out) \
    REFUSE(operation, struct ns1__##in *request UNUSED, struct ns1__##out##Response *response UNUSED)

REFUSE_CALL(samples, samples, samples)
REFUSE_CALL(shapes, shapes2, shapes)
REFUSE_CALL(mirror, mirror, mirror)
REFUSE_CALL(samples_, samples, samples)
REFUSE_CALL(shapes_, shapes2, shapes)
REFUSE_CALL(mirror_, mirror, mirror)
REFUSE_CALL(echo_, echo, echo)
REFUSE_CALL(reserve_, reserve, reserve)
REFUSE_CALL(greet_, greet, greet)
REFUSE(log_, struct ns1__log *request UNUSED)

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
