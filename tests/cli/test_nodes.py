"""Sound machines of many designs pass, and in broken ones the broken part alone is named."""

import random
from collections.abc import Callable

import pytest
from nodes import (
    A100,
    B200,
    GTX_1660,
    H20,
    L4,
    RTX_3050,
    RTX_4090,
    T4,
    V100,
    Model,
    Node,
    complaints_of,
    each,
)
from program import Program
from recorded import judge

Case = tuple[Callable[[], Node], set[str]]
NOTHING: set[str] = set()
FULL = ((5, 16), (5, 16), (5, 16))
CAP = "power-cap"


def fault(code: str, *gpus: int | str) -> set[str]:
    return each(f"fault {code}", *(gpus or [0]))


def warning(code: str, *gpus: int | str) -> set[str]:
    return each(f"warning {code}", *(gpus or [0]))


def burning(model: Model | None = None, count: int = 1) -> Node:
    return Node(count, model, base="h100-burn")


def capped(node: Node, megahertz: int, watts: int) -> Node:
    node.sensors(slowed_seconds={CAP: 5}, highest_watts=watts)
    return node.sensors(capped_clock_hz=megahertz * 1e6, lowest_clock_hz=megahertz * 1e6)


def jetson(share: float) -> Node:
    node = Node(1, RTX_3050).spec(integrated=True).no_sensors()
    return node.share("arithmetic", share).share("gemm", 0.7 * share)


def laptop(share: float) -> Node:
    node = Node(1, RTX_3050._replace(name="NVIDIA GeForce RTX 3050 Laptop GPU"))
    node.sensors(highest_clock_hz=share * 1777e6)
    return node.share("arithmetic", 0.95 * share).share("gemm", 0.7 * share)


def off(*gpus: int, rate: float = 37) -> Callable[[int, int], float]:
    return lambda a, b: rate if {a, b} & set(gpus) else 376


def islands(size: int, fast: float = 270) -> Callable[[int, int], float]:
    return lambda a, b: fast if a // size == b // size else 24


def cube_mesh(lost: frozenset[int] = frozenset()) -> Callable[[int, int], float]:
    """Eight V100s: each has two double links and two single ones."""
    double = [{0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {4, 7}, {5, 6}, {6, 7}]

    def rate(a: int, b: int) -> float:
        if {a, b} in double and {a, b} != lost:
            return 48
        return 24 if a // 4 == b // 4 or abs(a - b) == 4 else 10

    return rate


LINKS: dict[str, Case] = {
    "eight lanes by design": (lambda: Node(1, RTX_3050).link(4, 8), warning("degraded-link")),
    "eight lanes by design, between wide ends": (
        lambda: Node(1, RTX_3050).link(4, 8).hops(((4, 8), (4, 16), (4, 16))),
        warning("degraded-link"),
    ),
    "eight lanes from a cloud": (
        lambda: Node(4, L4).link(4, 8),
        warning("degraded-link", 0, 1, 2, 3),
    ),
    "a desktop's dock": (lambda: Node(1, RTX_4090).link(4, 4), warning("degraded-link")),
    "a desktop's one lane": (lambda: Node(1, RTX_4090).link(4, 1), fault("degraded-link")),
    "a server's four lanes": (lambda: Node().link(5, 4), fault("degraded-link")),
    "narrower than a sibling": (lambda: Node(2, L4).on(1).link(4, 8), fault("degraded-link", 1)),
    "narrower than both ends": (
        lambda: Node().link(5, 8).hops(((5, 8), (5, 16), (5, 16))),
        fault("degraded-link"),
    ),
    "a narrow slot beside a wide one": (
        lambda: Node(2).hops(FULL).on(1).link(5, 8).hops(((5, 8), (5, 16), (5, 8))),
        warning("slow-slot", 1),
    ),
    "a slot of one lane": (
        lambda: Node().link(5, 1).hops(((5, 1), (5, 16), (5, 1))),
        fault("slow-slot"),
    ),
    "a generation under its slot's": (lambda: Node().link(3, 16), fault("degraded-link")),
    "an old board": (lambda: Node().slot(3), warning("slow-slot")),
    "an old slot beside a new one": (lambda: Node(2).on(0).slot(4), warning("slow-slot")),
    "a slot at the first generation": (lambda: Node().slot(1), fault("slow-slot")),
    "a hidden uplink": (lambda: Node(2).rate("transfer", 14.2e9), warning("slow-transfer", 0, 1)),
    "a narrow uplink": (
        lambda: (
            Node(2).hops(FULL).on(0).hops(FULL, ((4, 8), (5, 16), (4, 8))).rate("transfer", 14e9)
        ),
        warning("slow-slot"),
    ),
    "an uplink under both of its ends": (
        lambda: Node().hops(FULL, ((5, 4), (5, 16), (5, 16))).rate("transfer", 14e9),
        fault("degraded-link"),
    ),
    "a crawl": (lambda: Node(2).rate("transfer", 3e9), fault("slow-transfer", 0, 1)),
    "slow on a path that is wide throughout": (
        lambda: Node().hops(FULL).rate("transfer", 10e9),
        fault("slow-transfer"),
    ),
    "slow one way": (lambda: Node().rate("transfer.upload", 14e9), fault("slow-transfer")),
    "slower than siblings": (lambda: Node(4).on(2).rate("transfer", 20e9), fault("slow-card", 2)),
    "half on the far socket": (
        lambda: Node(4).sockets(2).on(2, 3).rate("transfer", 30e9),
        warning("slow-card", 2, 3),
    ),
}

SPEEDS: dict[str, Case] = {
    "a bus that is overstated": (
        lambda: Node(1, B200).share("memory", 0.78),
        warning("slow-memory"),
    ),
    "memory far under any bus": (lambda: Node(1, B200).share("memory", 0.6), fault("slow-memory")),
    "namesakes with other buses": (
        lambda: Node(2, RTX_3050).on(1).model(RTX_3050._replace(bus_bits=96)),
        NOTHING,
    ),
    "namesakes with and without ECC": (
        lambda: Node(2, L4).on(0).spec(ecc=False).on(1).share("memory", 0.75),
        NOTHING,
    ),
    "a low power mode": (lambda: jetson(0.3), warning("slow-arithmetic")),
    "lower than any power mode": (lambda: jetson(0.05), fault("slow-arithmetic")),
    "a power mode's memory clock": (
        lambda: jetson(0.9).share("memory", 0.4),
        warning("slow-memory"),
    ),
    "memory slower than in any power mode": (
        lambda: jetson(0.9).share("memory", 0.08),
        fault("slow-memory"),
    ),
    "a laptop on its battery": (lambda: laptop(0.3), NOTHING),
    "a laptop that stands still": (lambda: laptop(0.05), fault("slow-arithmetic")),
    "a small power budget": (
        lambda: capped(Node(1, L4), 1100, 70).share("arithmetic", 0.52).share("gemm", 0.28),
        NOTHING,
    ),
    "a cap far from the limit": (
        lambda: capped(Node(), 1200, 140).share("arithmetic", 0.6).share("gemm", 0.47),
        fault("slow-arithmetic"),
    ),
    "a cap that takes nearly all": (
        lambda: capped(Node(), 400, 700).share("arithmetic", 0.2).share("gemm", 0.15),
        fault("slow-arithmetic"),
    ),
    "a model sold without f64": (
        lambda: Node(1, H20).share("arithmetic", 0.03, "f64").share("gemm", 0.028, "f64"),
        warning("slow-arithmetic"),
    ),
    "f64 at half": (lambda: Node().share("arithmetic", 0.5, "f64"), fault("slow-arithmetic")),
    "a GeForce's GEMM": (lambda: Node(1, RTX_4090).share("gemm", 0.55), NOTHING),
    "a GeForce's slow GEMM": (lambda: Node(1, RTX_4090).share("gemm", 0.2), fault("slow-gemm")),
    "GEMM at half": (lambda: Node().share("gemm", 0.39, "f32"), fault("slow-gemm")),
    "GEMM behind a sibling's": (lambda: Node(2).on(1).share("gemm", 0.55), fault("slow-card", 1)),
}

BURNS: dict[str, Case] = {
    "an H100": (lambda: burning().burn(612, 1460, 698, CAP), NOTHING),
    "a T4 at its base clock": (lambda: burning(T4).burn(17, 585, 69, CAP), NOTHING),
    "an L4": (lambda: burning(L4).burn(42, 900, 72, CAP), NOTHING),
    "a GeForce's half rate": (
        lambda: burning(RTX_4090).burn(150, 2600, 440, "reliability"),
        NOTHING,
    ),
    "a GPU without tensor cores": (lambda: burning(GTX_1660).burn(0.6, 1850, 90), NOTHING),
    "a Hopper's quarter rate": (lambda: burning(H20).burn(135, 1980, 350), NOTHING),
    "a B200": (lambda: burning(B200).burn(1200, 1300, 995, CAP), NOTHING),
    "a module that shares its limit": (
        lambda: burning().burn(612, 1460, 500, CAP),
        warning("slow-burn"),
    ),
    "a false cap": (lambda: burning().burn(145, 345, 130, CAP), fault("slow-burn")),
    "a mild false cap": (lambda: burning(A100).burn(190, 1000, 180, CAP), fault("slow-burn")),
    "a true cap at a crawl": (lambda: burning().burn(250, 600, 695, CAP), fault("slow-burn")),
    "a low clock without a reason": (
        lambda: burning(RTX_4090).burn(60, 1000, 150),
        fault("slow-burn"),
    ),
    "a locked clock": (
        lambda: burning().burn(560, 1335, 540).sensors(highest_clock_hz=1335e6),
        warning("low-clock"),
    ),
    "a lowered limit": (
        lambda: burning().burn(370, 880, 349, CAP).sensors(power_limit_watts=350),
        warning("low-power-limit"),
    ),
    "all at half of the work per clock": (
        lambda: burning(count=2).burn(306, 1460, 690, CAP),
        fault("slow-burn", 0, 1),
    ),
    "a T4 at a quarter": (lambda: burning(T4).burn(6, 900, 69, CAP), fault("slow-burn")),
    "slow without sensors": (lambda: burning().burn(150, 0, 0).no_sensors(), fault("slow-burn")),
    "held by heat": (lambda: burning().burn(540, 1290, 600, "thermal"), fault("thermal-slowdown")),
    "warm at its full clock": (
        lambda: burning(RTX_4090).burn(145, 2450, 400, "thermal"),
        warning("thermal-slowdown"),
    ),
    "warm at its power limit": (
        lambda: burning(L4).burn(42, 900, 72, CAP, "thermal"),
        warning("thermal-slowdown"),
    ),
    "a server that is hot throughout": (
        lambda: burning(A100).burn(230, 1250, 390, CAP, "thermal"),
        fault("thermal-slowdown"),
    ),
    "a desktop that heat holds back": (
        lambda: burning(RTX_4090).burn(110, 1800, 250, "thermal"),
        fault("thermal-slowdown"),
    ),
    "two thirds of the work per clock": (
        lambda: burning().burn(410, 1460, 690, CAP),
        fault("slow-burn"),
    ),
}

PAIRS: dict[str, Case] = {
    "a switch": (
        lambda: Node(8).pairs(lambda a, b: random.Random(8 * a + b).uniform(360, 380)),
        NOTHING,
    ),
    "no NVLink": (
        lambda: Node(8, A100).pairs(lambda a, b: 24 if a // 4 == b // 4 else 13),
        NOTHING,
    ),
    "one on the other socket": (
        lambda: Node(4).pairs(lambda a, b: 20 if 3 in (a, b) else 50),
        NOTHING,
    ),
    "bridged pairs": (lambda: Node(8, A100).pairs(islands(2)), NOTHING),
    "a pair and a third": (lambda: Node(3, A100).pairs(islands(2)), NOTHING),
    "one bridge among four": (lambda: Node(4).pairs(off(2, 3)), NOTHING),
    "two islands": (lambda: Node(8).pairs(islands(4)), NOTHING),
    "an island and a pair": (lambda: Node(6).pairs(islands(4)), NOTHING),
    "a mesh": (lambda: Node(8, V100).pairs(cube_mesh()), NOTHING),
    "a mesh that lost a link": (
        lambda: Node(8, V100).pairs(cube_mesh(frozenset({1, 5}))),
        fault("slow-pair", 1, 5),
    ),
    "one of eight off": (lambda: Node(8).pairs(off(0)), fault("slow-pair", 0)),
    "three of eight off": (lambda: Node(8).pairs(off(1, 4, 7)), fault("slow-pair", 1, 4, 7)),
    "five of eight off": (lambda: Node(8).pairs(off(0, 1, 2, 3, 4)), fault("slow-pair", *range(5))),
    "one island among eight": (
        lambda: Node(8).pairs(off(4, 5, 6, 7)),
        warning("slow-pair", 4, 5, 6, 7),
    ),
    "one off a mesh": (
        lambda: Node(8, V100).pairs(lambda a, b: 10 if 2 in (a, b) else cube_mesh()(a, b)),
        fault("slow-pair", 2),
    ),
    "one of six on the other socket": (
        lambda: Node(6, L4).sockets(2).pairs(lambda a, b: 13 if 4 in (a, b) else 24),
        warning("slow-pair", 4),
    ),
    "slow pairs behind a narrow link": (
        lambda: Node(8, L4).on(4).link(4, 4).pairs(lambda a, b: 6 if 4 in (a, b) else 24),
        fault("degraded-link", 4),
    ),
    "one of four off": (lambda: Node(4).pairs(off(2)), fault("slow-pair", 2)),
    "one off its island": (
        lambda: Node(8).pairs(lambda a, b: 24 if 5 in (a, b) else islands(4)(a, b)),
        fault("slow-pair", 5),
    ),
    "three bridges of four": (
        lambda: Node(8, A100).pairs(lambda a, b: 24 if 6 in (a, b) else islands(2)(a, b)),
        warning("slow-pair", 6, 7),
    ),
    "a weak bridge": (
        lambda: Node(4, A100).pairs(lambda a, b: 180 if a + b == 5 else islands(2)(a, b)),
        fault("slow-pair", 2, 3),
    ),
    "17 of 18 links": (lambda: Node(8).pairs(off(6, rate=355)), fault("slow-pair", 6)),
    "two with links missing": (
        lambda: Node(4).pairs(off(0, 3, rate=272)),
        fault("slow-pair", 0, 3),
    ),
    "one off and one short": (
        lambda: Node(8).pairs(lambda a, b: min(off(1)(a, b), off(2, rate=300)(a, b))),
        fault("slow-pair", 1, 2),
    ),
    "slow to receive": (
        lambda: Node(4).pairs(lambda _, b: 100 if b == 2 else 376),
        fault("slow-pair", 2),
    ),
    "one pair within an island": (
        lambda: Node(8).pairs(lambda a, b: 90 if {a, b} == {4, 6} else islands(4)(a, b)),
        fault("slow-pair", 4, 6),
    ),
    "one of eight slow on PCIe": (
        lambda: Node(8, L4).pairs(lambda a, b: 9 if 4 in (a, b) else 24),
        fault("slow-pair", 4),
    ),
    "as many links up on all": (lambda: Node(8).sensors(nvlinks_up=12), NOTHING),
    "no links up without a bridge": (
        lambda: Node(4, A100).sensors(nvlinks_up=0).on(0, 1).sensors(nvlinks_up=12),
        NOTHING,
    ),
    "fewer links up": (
        lambda: Node(8).sensors(nvlinks_up=18).on(3).sensors(nvlinks_up=13).pairs(off(3, rate=272)),
        fault("nvlink-down", 3),
    ),
    "no links up among the linked": (
        lambda: Node(8).sensors(nvlinks_up=18).on(3).sensors(nvlinks_up=0),
        fault("nvlink-down", 3),
    ),
}

CASES = LINKS | SPEEDS | BURNS | PAIRS


@pytest.mark.parametrize("name", CASES)
def test_a_machine_gets_its_findings(gpudyno: Program, name: str) -> None:
    make, expected = CASES[name]
    assert complaints_of(gpudyno, make()) == expected


@pytest.mark.parametrize("seed", range(12))
def test_on_a_switch_the_damaged_gpus_are_named_and_no_others(gpudyno: Program, seed: int) -> None:
    chance = random.Random(seed)
    count = chance.choice([4, 6, 8, 16])
    damaged = chance.sample(range(count), chance.randrange(count // 2))
    links = dict.fromkeys(range(count), 18) | {
        gpu: chance.choice([0, 6, 12, 16]) for gpu in damaged
    }
    node = Node(count).pairs(
        lambda a, b: chance.uniform(0.98, 1) * max(37, 21 * min(links[a], links[b]))
    )
    assert complaints_of(gpudyno, node) == each("fault slow-pair", *damaged)


def test_a_part_of_a_mesh_is_not_at_fault(gpudyno: Program) -> None:
    for count in (4, 5, 6, 7):
        assert judge(gpudyno, Node(count, V100).pairs(cube_mesh()).result)["verdict"] == "pass"


def test_what_is_accepted_excuses_the_clock(gpudyno: Program) -> None:
    locked = burning().burn(250, 600, 260).sensors(highest_clock_hz=600e6)
    assert complaints_of(gpudyno, locked) == fault("slow-burn") | warning("low-clock")
    assert complaints_of(gpudyno, locked, accept="low-clock") == NOTHING
    frugal = burning().burn(160, 380, 200, CAP).sensors(power_limit_watts=200)
    assert complaints_of(gpudyno, frugal) == fault("slow-burn") | warning("low-power-limit")
    assert complaints_of(gpudyno, frugal, accept="low-power-limit") == NOTHING


def test_a_small_gemm_is_not_judged(gpudyno: Program) -> None:
    node = Node()
    for one in node.cases(node.gpus()[0], "gemm"):
        one["params"].update(m=300, n=300, k=300)
        one["flops"] = 2 * 300**3
    assert complaints_of(gpudyno, node.share("gemm", 0.05)) == NOTHING


def test_a_fleet_shows_what_a_host_alone_cannot(gpudyno: Program) -> None:
    def fleet(*rates: Callable[[int, int], float]) -> list[Node]:
        return [Node(4, host=f"n{number}").pairs(rate) for number, rate in enumerate(rates)]

    sound, half, none = off(), off(2, 3), off(0, 1, 2, 3)
    assert complaints_of(gpudyno, *fleet(half, half, half)) == NOTHING
    assert complaints_of(gpudyno, *fleet(sound, sound, half)) == fault("slow-pair", "n2:2", "n2:3")
    everyone = [f"n0:{number}" for number in range(4)]
    assert complaints_of(gpudyno, *fleet(none, sound, sound)) == fault("slow-pair", *everyone)
    assert complaints_of(gpudyno, *fleet(none, sound)) == warning("slow-pair", *everyone)


def test_hosts_of_another_design_say_nothing_of_a_link(gpudyno: Program) -> None:
    narrow = Node(host="a").link(5, 8)
    assert complaints_of(gpudyno, narrow, Node(host="b")) == fault("degraded-link", "a:0")
    assert complaints_of(gpudyno, narrow, Node(host="b").sockets(2)) == warning(
        "degraded-link", "a:0"
    )


def test_a_gpu_that_was_never_measured_does_not_pass(gpudyno: Program) -> None:
    node = Node(3).on(1).unmeasured()
    judged = judge(gpudyno, node.result)
    assert [one["verdict"] for one in judged["devices"]] == ["pass", "inconclusive", "pass"]
    assert complaints_of(gpudyno, node) == warning("not-measured", 1)
    # A benchmark that only CUDA has was asked for by name.
    node.result["devices"][1]["id"] = "opencl:0"
    node.result["sweeps"] = ["warp.reduce"]
    assert judge(gpudyno, node.result)["verdict"] == "pass"
