/* Loads a library once it is running, and calls its library_main. Usage: loader LIBRARY WORD... */
#include <dlfcn.h>
#include <stddef.h>

int main(int count, char **words)
{
    for (volatile int i = 0; i < 2000000; i++)
        ;
    void *library = count > 1 ? dlopen(words[1], RTLD_NOW) : NULL;
    int (*run)(int, char **) =
        library ? (int (*)(int, char **))dlsym(library, "library_main") : NULL;
    return !run || run(count - 1, words + 1) != 0;
}
