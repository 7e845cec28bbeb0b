// Passes a string variable to a function that may store any object in it.
// finding: signature-mismatch
unsafe
{
    void* handler = (delegate*<ref object, void>)&Reset;
    string name = "first";
    ((delegate*<ref string, void>)handler)(ref name); // <- here
}

static void Reset(ref object value) => value = 0;
