/* Prints values as tests/foreign/soap_live/report.rs expects them. */

#include "soapH.h"

void show(const char *name, const char *text);
void show_sample(const struct ns1__Sample *sample);
