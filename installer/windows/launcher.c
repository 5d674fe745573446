/* Runs `python -m irtstudio` inside this process, so that Windows shows our name and icon, not Python's.
   Built twice: "IRT Studio.exe" (WINDOW, no console) and "bin\irtstudio.exe". */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#ifdef WINDOW
#define RUNTIME L"\\runtime"
#else
#define RUNTIME L"\\..\\runtime"
#endif
#define LONGEST_PATH 32768
/* The package starts helper processes with sys.executable, which must therefore be Python and not this program. */
#define START L"import os, runpy, sys; sys.executable = os.path.join(sys.prefix, 'python.exe'); " \
              L"runpy.run_module('irtstudio', run_name='__main__', alter_sys=True)"

typedef int (*PythonMain)(int, wchar_t **);

static int refuse(void) {
    const char *text = "IRT Studio cannot start, because some of its files are missing. Install it again.";
#ifdef WINDOW
    MessageBoxA(NULL, text, "IRT Studio", MB_ICONERROR);
#else
    fprintf(stderr, "%s\n", text);
#endif
    return 1;
}

static PythonMain load_python(void) {
    static wchar_t beside[LONGEST_PATH + 64], path[LONGEST_PATH + 64];
    if (!GetModuleFileNameW(NULL, beside, LONGEST_PATH)) return NULL;
    wcscpy(wcsrchr(beside, L'\\'), RUNTIME);
    if (!GetFullPathNameW(beside, LONGEST_PATH, path, NULL)) return NULL;
    /* This also stops Windows from looking for libraries in the folder of the user's data. */
    SetDllDirectoryW(path);
    AddDllDirectory(path);
    wcscat(path, L"\\" PYTHON_DLL);
    HMODULE python = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    return python ? (PythonMain)(void *)GetProcAddress(python, "Py_Main") : NULL;
}

int wmain(int count, wchar_t **given) {
    wchar_t *first[] = {given[0], L"-I", L"-B", L"-c", START};
    int leading = sizeof first / sizeof *first;
    wchar_t **words = calloc(leading + count, sizeof *words);
    PythonMain python = load_python();
    if (!words || !python) return refuse();
    memcpy(words, first, sizeof first);
    memcpy(words + leading, given + 1, (count - 1) * sizeof *words);
    return python(leading + count - 1, words);
}
