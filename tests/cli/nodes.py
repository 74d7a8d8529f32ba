"""Other machines, made from the recorded H100."""

import copy
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from program import Program
from recorded import judge, recorded

Json = dict[str, Any]
Link = tuple[int, int]
SIXTEEN_LANES = {1: 4e9, 2: 8e9, 3: 15.75e9, 4: 31.5e9, 5: 63e9}


class Model(NamedTuple):
    name: str
    architecture: str
    sms: int
    megahertz: int
    f32: int
    f64: int
    memory_megahertz: int
    bus_bits: int
    watts: int
    generation: int
    ecc: bool = False


V100 = Model("Tesla V100", "sm_70", 80, 1530, 128, 64, 877, 4096, 300, 3, True)
T4 = Model("Tesla T4", "sm_75", 40, 1590, 128, 4, 5001, 256, 70, 3, True)
GTX_1660 = Model("NVIDIA GeForce GTX 1660", "sm_75", 22, 1785, 128, 4, 4001, 192, 120, 3)
A100 = Model("NVIDIA A100", "sm_80", 108, 1410, 128, 64, 1593, 5120, 400, 4, True)
RTX_3050 = Model("NVIDIA GeForce RTX 3050", "sm_86", 20, 1777, 256, 4, 7001, 128, 130, 4)
L4 = Model("NVIDIA L4", "sm_89", 58, 2040, 256, 4, 6251, 192, 72, 4, True)
RTX_4090 = Model("NVIDIA GeForce RTX 4090", "sm_89", 128, 2520, 256, 4, 10501, 384, 450, 4)
H20 = Model("NVIDIA H20", "sm_90", 78, 1980, 256, 128, 2619, 6144, 500, 5, True)
B200 = Model("NVIDIA B200", "sm_100", 148, 1965, 256, 128, 3996, 8192, 1000, 5, True)


def link(generation: int, width: int) -> Json:
    return {"generation": generation, "width": width}


def set_rate(one: Json, rate: float) -> None:
    seconds = one["flops" if one["metric"] == "flops" else "bytes"] / rate
    one["seconds"].update(median=seconds, low=seconds * 0.999, high=seconds * 1.001)


class Node:
    """Each change is to the GPUs that `on` last chose, which at first are all."""

    def __init__(
        self, count: int = 1, model: Model | None = None, *, base: str = "h100", host: str = "node1"
    ) -> None:
        one = recorded(base)
        one["hosts"][0]["name"] = host
        self.result = one | {"devices": [], "measurements": [], "timelines": []}
        for number, part in itertools.product(
            range(count), ("devices", "measurements", "timelines")
        ):
            key = "id" if part == "devices" else "device"
            changes = {"host": host, key: f"cuda:{number}"}
            if part == "devices":
                changes["uuid"] = f"GPU-{host}-{number}"
            self.result[part] += [
                copy.deepcopy(item) | changes for item in one.get(part, []) if item[key] == "cuda:0"
            ]
        self.result["measurements"] = self.without("spectrum")
        self.chosen = list(range(count))
        if model:
            self.model(model)

    def on(self, *numbers: int) -> Self:
        self.chosen = list(numbers)
        return self

    def gpus(self) -> list[Json]:
        return [self.result["devices"][number] for number in self.chosen]

    def cases(self, gpu: Json, prefix: str = "") -> list[Json]:
        return [
            one
            for one in self.result["measurements"]
            if one["device"] == gpu["id"] and one["benchmark"].startswith(prefix)
        ]

    def without(self, prefix: str) -> list[Json]:
        return [
            one for one in self.result["measurements"] if not one["benchmark"].startswith(prefix)
        ]

    def model(self, model: Model) -> Self:
        """Every rate becomes 90% of its new limit."""
        hertz, memory_hertz = model.megahertz * 1e6, model.memory_megahertz * 1e6
        rated = {
            "f32": model.sms * model.f32 * hertz,
            "f64": model.sms * model.f64 * hertz,
            "memory": memory_hertz * model.bus_bits / 4,
            "link": SIXTEEN_LANES[model.generation],
        }
        self.spec(architecture=model.architecture, units=model.sms, clock_hz=hertz, rated=rated)
        self.spec(operations_per_clock={"f32": model.f32, "f64": model.f64}, ecc=model.ecc)
        self.spec(memory_clock_hz=memory_hertz, memory_bus_bits=model.bus_bits)
        self.sensors(
            highest_clock_hz=hertz, lowest_clock_hz=hertz, card_generation=model.generation
        )
        self.sensors(highest_memory_clock_hz=memory_hertz, highest_watts=0.9 * model.watts)
        self.sensors(power_limit_watts=model.watts, default_power_limit_watts=model.watts)
        for gpu in self.gpus():
            gpu["name"] = model.name
            for one in self.cases(gpu):
                if "limit" in one:
                    bound = one["params"].get("type", one["benchmark"].split(".")[0])
                    one["limit"]["value"] = rated.get(bound, rated["link"])
                    set_rate(one, 0.9 * one["limit"]["value"])
        return self.slot(model.generation)

    def spec(self, **facts: object) -> Self:
        for gpu in self.gpus():
            gpu["spec"].update(copy.deepcopy(facts))
        return self

    def sensors(self, **readings: object) -> Self:
        for gpu in self.gpus():
            gpu["sensors"].update(copy.deepcopy(readings))
        return self

    def no_sensors(self) -> Self:
        for gpu in self.gpus():
            del gpu["sensors"]
        return self

    def unmeasured(self) -> Self:
        ids = [gpu["id"] for gpu in self.gpus()]
        kept = [one for one in self.result["measurements"] if one["device"] not in ids]
        self.result["measurements"] = kept
        return self

    def sockets(self, count: int) -> Self:
        self.result["hosts"][0]["topology"].update(packages=count, numa_nodes=count)
        return self

    def rate(self, prefix: str, rate: float) -> Self:
        for gpu in self.gpus():
            for one in self.cases(gpu, prefix):
                set_rate(one, rate)
        return self

    def share(self, prefix: str, share: float, number_type: str | None = None) -> Self:
        for gpu in self.gpus():
            for one in self.cases(gpu, prefix):
                if "limit" in one and number_type in (None, one["params"].get("type")):
                    set_rate(one, share * one["limit"]["value"])
        return self

    def slot(self, generation: int) -> Self:
        """The best that NVML gives for GPU and slot together."""
        self.spec(link=link(generation, 16))
        for gpu in self.gpus():
            gpu["spec"]["rated"]["link"] = SIXTEEN_LANES[generation]
            for one in self.cases(gpu, "transfer"):
                one.get("limit", {})["value"] = SIXTEEN_LANES[generation]
        return self.link(generation, 16)

    def link(self, generation: int, width: int) -> Self:
        self.sensors(link=link(generation, width))
        return self.rate("transfer", 0.85 * SIXTEEN_LANES[generation] * width / 16)

    def hops(self, *hops: tuple[Link, Link, Link]) -> Self:
        """For each: the link under traffic, and the best of its lower and of its upper end."""
        keys = ("link", "device_best", "port_best")
        return self.sensors(
            hops=[
                {"device": f"0000:0{number}:00.0", "port": "0000:00:01.0"}
                | {key: link(*value) for key, value in zip(keys, hop, strict=True)}
                for number, hop in enumerate(hops)
            ]
        )

    def burn(self, teraflops: float, megahertz: float, watts: float, *reasons: str) -> Self:
        """Ten steady minutes."""
        point = {"flops_per_second": teraflops * 1e12, "clock_hz": megahertz * 1e6, "watts": watts}
        for number in self.chosen:
            self.result["timelines"][number]["points"] = [
                point | {"seconds": seconds, "slowed_by": reasons} for seconds in range(30, 601, 30)
            ]
        self.sensors(load_seconds=600, highest_watts=watts)
        self.sensors(slowed_seconds={"power-cap": 0} | dict.fromkeys(reasons, 595))
        return self.rate("burn.multiply", teraflops * 1e12)

    def pairs(self, gigabytes: Callable[[int, int], float]) -> Self:
        for source, target in itertools.permutations(range(len(self.result["devices"])), 2):
            one = {
                "host": self.result["hosts"][0]["name"],
                "device": f"cuda:{source}",
                "benchmark": "transfer.peer",
                "variant": "direct",
                "params": {"to": f"cuda:{target}"},
                "status": "ok",
                "metric": "bandwidth",
                "bytes": 2**27,
                "seconds": {"samples": 6},
            }
            set_rate(one, gigabytes(source, target) * 1e9)
            self.result["measurements"].append(one)
        return self


def complaints_of(program: Program, *nodes: Node, accept: str = "") -> set[str]:
    """Each as "fault slow-pair 3", with the host's name too if there are several."""
    options = ["--accept", accept] if accept else []
    judged = judge(program, *(node.result for node in nodes), options=options)
    return {
        f"{one['severity']} {one['code']} {one['host'] + ':' if len(nodes) > 1 else ''}"
        + one.get("device", "").removeprefix("cuda:")
        for one in judged["findings"]
        if one["severity"] != "info"
    }


def each(complaint: str, *numbers: int | str) -> set[str]:
    return {f"{complaint} {number}" for number in numbers}
