"""A TCP relay on loopback, which plays a connection that a test can cut."""

import contextlib
import select
import socket
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit


class Relay(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target = ("127.0.0.1", urlsplit(target).port)
        self.address = f"http://127.0.0.1:{self.server_address[1]}/"
        self.is_cut, self.clients = False, set()
        Thread(target=self.serve_forever, args=[0.05]).start()

    def cut(self):
        """Close every open connection, and refuse new ones until `restore`."""
        self.is_cut = True
        for client in list(self.clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def restore(self):
        self.is_cut = False

    def server_close(self):
        self.cut()
        self.shutdown()
        super().server_close()


class _Connection(BaseRequestHandler):
    def handle(self):
        self.server.clients.add(self.request)
        with contextlib.suppress(OSError), socket.create_connection(self.server.target) as app:
            other_end = {self.request: app, app: self.request}
            while not self.server.is_cut:
                source = select.select(list(other_end), [], [])[0][0]
                if not (data := source.recv(2**16)):
                    break
                other_end[source].sendall(data)
        self.server.clients.discard(self.request)
