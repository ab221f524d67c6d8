"""The policy alone, for addresses that a test must not listen on."""

import pytest

from dense_armor_ros.panel.access import Access


def asked(listens_on, host, origin=None, acting=False, **more):
    headers = {"Host": host, **({"Origin": origin} if origin else {}), **more}
    return not Access(listens_on).refusal(headers, needs_origin=acting)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "cell.example", "127.0.0.2"])
def test_any_address_but_loopback_needs_a_token_of_its_own(host):
    access = Access(host)
    assert len(access.token) >= 20 and access.token != Access(host).token
    assert access.may_act({"Authorization": f"Bearer {access.token}"})
    for wrong in ("", "Bearer ", f"Bearer {access.token[:-1]}", "Bearer é\udce9"):
        assert not access.may_act({"Authorization": wrong})


@pytest.mark.parametrize("host", ["127.0.0.1:8642", "localhost:9000", "[::1]:8642", "LOCALHOST"])
def test_loopback_answers_to_its_names_on_any_port_and_needs_no_token(host):
    assert asked("127.0.0.1", host, f"http://{host}", acting=True)
    assert Access("127.0.0.1").may_act({})


@pytest.mark.parametrize("listens_on", ["127.0.0.1", "0.0.0.0"])
@pytest.mark.parametrize(
    "host", ["", "shop.example", "localhost.example", "a@localhost", "localhost/a", "[::1", "127.1"]
)
def test_a_name_that_another_site_could_point_here_is_refused(listens_on, host):
    assert not asked(listens_on, host, f"http://{host}")


def test_an_open_panel_answers_to_addresses_and_to_the_name_that_it_was_given():
    assert asked("0.0.0.0", "192.0.2.7:8642") and not asked("127.0.0.1", "192.0.2.7:8642")
    assert asked("Cell.example", "cell.example:8642")


@pytest.mark.parametrize("origin", [None, "null", "http://localhost:3000", "http://shop.example"])
def test_only_its_own_page_may_act(origin):
    assert not asked("127.0.0.1", "localhost:8642", origin, acting=True)


@pytest.mark.parametrize(("use", "allowed"), [("document", True), ("image", False)])
def test_another_site_may_link_to_it_and_embed_nothing(use, allowed):
    fetch = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use}
    assert asked("127.0.0.1", "localhost", **fetch) == allowed
