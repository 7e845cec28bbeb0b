// A library that keeps a COM object, and calls it.
typedef struct { unsigned data[4]; } Id;
typedef struct Object { const struct Methods *methods; } Object;

struct Methods {
  int (*query)(Object *, const Id *, Object **);
  unsigned (*add_reference)(Object *);
  unsigned (*release)(Object *);
  int (*add)(Object *, int);
};

static Object *kept;

int keep(Object *unknown, const Id *id) { return unknown->methods->query(unknown, id, &kept); }
int add(int n) { return kept->methods->add(kept, n); }
unsigned count(void) { kept->methods->add_reference(kept); return kept->methods->release(kept); }
unsigned drop(void) { return kept->methods->release(kept); }
