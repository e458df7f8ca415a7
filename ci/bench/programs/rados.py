"""Usage: rados.py SECONDS. Keeps a large C++ library busy with its settings, and connects nowhere."""
import ctypes
import sys
import time

library = ctypes.CDLL("librados.so.2")
while time.process_time() < float(sys.argv[1]):
    client = ctypes.c_void_p()
    if library.rados_create(ctypes.byref(client), None) != 0:
        sys.exit("librados made no client")
    library.rados_conf_set(client, b"client_mount_timeout", b"5")
    library.rados_shutdown(client)
