/* The wine back end: a second Wine, with a wineserver of its own, under bubblewrap. */
#ifndef SANDBOX_WIN_WINE_BACKEND_H
#define SANDBOX_WIN_WINE_BACKEND_H

#include "sandbox/win/backend.h"

extern const Backend wine_backend;

#endif
