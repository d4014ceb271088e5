#include "soapH.h"

static void show_list(const struct ArrayOfstring *list) {
    printf("|[");
    for (int i = 0; i < list->__size; i++) printf("%s%s", i ? ", " : "", list->__ptritem[i]);
    printf("]");
}

static void show_parcel(struct soap *soap, const struct ns1__Parcel *it) {
    printf("%s|%d|%lld|%g|", it->label, it->count, (long long)it->serial, it->weight);
    printf("%s|", soap_dateTime2s(soap, it->sent));
    for (int i = 0; i < it->seal.__size; i++) printf("%02x", it->seal.__ptr[i]);
    printf("|%s", it->note ? it->note : "absent");
    show_list(it->none);
    show_list(it->one);
    show_list(it->many);
    printf("\n");
}
