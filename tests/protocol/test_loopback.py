import pytest

from RobotMCPLibrary.protocol.loopback import HOSTS, is_loopback


@pytest.mark.parametrize("host", [*HOSTS, "shop.localhost", "127.8.9.10"])
def test_this_machine(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", [None, "", "localhost.example.com", "notlocalhost", "127.0.0.1.example.com", "::2"])
def test_other_hosts(host):
    assert not is_loopback(host)
