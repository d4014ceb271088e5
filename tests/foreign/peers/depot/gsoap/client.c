/* Calls Depot, at the address in its WSDL, through the stubs of wsdl2h and soapcpp2. */

#include "Depot.nsmap"
#include "report.h"

int main(void) {
    struct soap *soap = soap_new1(SOAP_C_UTFSTRING | SOAP_XML_STRICT);
    struct ns1__Parcel parcel = {
        .label = "écrou <M6> & ✓",
        .count = 7,
        .serial = -9007199254740993,
        .weight = 2.625,
        .sent = 1709251198,
        .seal = {.__ptr = (unsigned char *)"\0\xff\r\n--", .__size = 6},
        .none = &(struct ArrayOfstring){(char *[]){NULL}, 0},
        .one = &(struct ArrayOfstring){(char *[]){"a"}, 1},
        .many = &(struct ArrayOfstring){(char *[]){"x", "y", "z"}, 3},
    };
    struct ns1__shipResponse response;
    if (soap_call_ns1__ship(soap, NULL, NULL, &parcel, 10, &response) != SOAP_OK) {
        soap_print_fault(soap, stderr);
        return EXIT_FAILURE;
    }
    show_parcel(soap, response.shipped);
    if (soap_call_ns1__ship(soap, NULL, NULL, &parcel, 3, &response) == SOAP_OK) return EXIT_FAILURE;
    const struct ns1__Refusal *refusal = soap->fault->detail->ns1__Refusal;
    printf("%s|%d\n", refusal->label, refusal->excess);
}
