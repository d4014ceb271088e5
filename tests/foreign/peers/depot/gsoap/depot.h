// Depot for soapcpp2, which makes the skeleton and the WSDL. The names are those that wsdl2h gives.

//gsoap ns1 service name: Depot
//gsoap ns1 service type: Depot
//gsoap ns1 service style: rpc
//gsoap ns1 service encoding: encoded
//gsoap ns1 service namespace: urn:depot
//gsoap ns1 service location: http://localhost/depot
//gsoap ns1 schema namespace: urn:depot
//gsoap ns1 service method-fault: ship ns1__Refusal

struct xsd__base64Binary {
    unsigned char *__ptr;
    int __size;
};

struct ArrayOfstring {
    char **__ptritem;
    int __size;
};

struct ns1__Parcel {
    char *label 1;
    int count;
    LONG64 serial;
    double weight;
    time_t sent;
    struct xsd__base64Binary seal;
    char *note;
    struct ArrayOfstring *none 1;
    struct ArrayOfstring *one 1;
    struct ArrayOfstring *many 1;
};

struct ns1__Refusal {
    char *label 1;
    int excess;
};

struct SOAP_ENV__Detail {
    struct ns1__Refusal *ns1__Refusal;
    int __type;
    void *fault;
    _XML __any;
};

int ns1__ship(struct ns1__Parcel parcel, int limit, struct ns1__shipResponse { struct ns1__Parcel shipped; } *);
