#include "report.h"

#include <inttypes.h>
#include <math.h>

void show(const char *name, const char *text) {
    if (!text) return;
    printf("%s=", name);
    for (; *text; text++) {
        if (*text == '\r') printf("\\r");
        else if (*text == '\n') printf("\\n");
        else putchar(*text);
    }
    putchar('\n');
}

static void show_part(const struct ns1__Part *part) {
    show("name", part->name);
    printf("count=%d\n", part->count);
}

void show_sample(const struct ns1__Sample *sample) {
    show("text", sample->text);
    show("note", sample->note);
    show("flag", sample->flag ? "true" : "false");
    printf("small=%d\nbig=%" PRId64 "\nhuge=%" PRIu64 "\n", sample->small, sample->big, sample->huge);
    for (int i = 0; i < sample->__sizeratios; i++) {
        uint64_t bits;
        double ratio = isnan(sample->ratios[i]) ? NAN : sample->ratios[i]; /* gSOAP's own has every bit set. */
        memcpy(&bits, &ratio, sizeof bits);
        printf("ratios=%016" PRIx64 "\n", bits);
    }
    show("price", sample->price);
    printf("when=%" PRId64 "\n", (int64_t)sample->when * 1000);
    show("day", sample->day);
    printf("blob=");
    for (int i = 0; i < sample->blob.__size; i++) printf("%02x", sample->blob.__ptr[i]);
    printf("\ncolour=%s\n", sample->colour == ns1__Colour__Red ? "Red" : "DarkBlue");
    for (int i = 0; i < sample->__sizetags; i++) show("tags", sample->tags[i]);
    if (sample->spare) show_part(sample->spare);
    for (int i = 0; i < sample->__sizeparts; i++) show_part(&sample->parts[i]);
    show("label", sample->label);
}
