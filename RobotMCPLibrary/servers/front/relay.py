"""The process that a client starts as a stdio server: `python -I -S relay.py TICKET [MARK]`.

It only joins its streams to the front, which runs inside Robot, so it must start fast: it imports no Python source.
TICKET is a file that only its owner can read, with the front's port and key. Only our own client gives a MARK.
The relay sends the key, then the mark and its environment, each after its size, and then its stdin. It gets frames of a
descriptor, a size and data, where descriptor 0 says to exit with the size as the code.
"""

import _socket
import _thread
import sys

if sys.platform == "win32":
    import msvcrt
    import nt as system
else:
    import posix as system


def main() -> int:
    if sys.platform == "win32":
        for descriptor in (0, 1, 2):
            msvcrt.setmode(descriptor, system.O_BINARY)
    connection = _socket.socket()
    connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    with open(sys.argv[1], "rb") as ticket:  # noqa: PTH123
        port, key = ticket.read().split()
    connection.connect(("127.0.0.1", int(port)))
    mark = "".join(sys.argv[2:]).encode()
    environment = given_environment()
    connection.sendall(key + len(mark).to_bytes(4) + mark + len(environment).to_bytes(4) + environment)
    _thread.start_new_thread(pass_on_stdin, (connection,))
    while True:
        header = receive(connection, 5)
        descriptor = header[0]
        size = int.from_bytes(header[1:])
        if not descriptor:
            return size
        data = memoryview(receive(connection, size))
        try:
            while data:
                written = system.write(descriptor, data)
                data = data[written:]
        except OSError:
            return 1  # It is the client that has gone, and the fake still runs.


def given_environment() -> bytes:
    """Returns NAME=value for each variable, between zero bytes. Python may have set LC_CTYPE since it was started."""
    try:
        with open("/proc/self/environ", "rb") as given:  # noqa: PTH123
            return given.read()
    except OSError:
        return b"\0".join(as_bytes(name) + b"=" + as_bytes(value) for name, value in system.environ.items())


def as_bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="replace")


def receive(connection: _socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        chunk = connection.recv(min(size - len(data), 2**20))
        if not chunk:
            raise ConnectionError
        data += chunk
    return data


def pass_on_stdin(connection: _socket.socket) -> None:
    try:
        while data := system.read(0, 2**16):
            connection.sendall(data)
        connection.shutdown(_socket.SHUT_WR)
    except OSError:
        pass  # The main thread finds out too.


if __name__ == "__main__":
    try:
        code = main()
    except KeyboardInterrupt:
        code = 130
    except OSError:
        system.write(2, b"The fake server has been stopped.\n")
        code = 1
    sys.exit(code)
