"""A second reader of replication's packets, which follows docs/replication-format.md."""

import base64
import json
import math
import zlib
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from sinew import v1

FILE = Path(__file__).parents[2] / "examples/replication/version_1.jsonl"
ZEROS = (0, 0, 0)
NO_BASELINE = SimpleNamespace(level=0, channels=[], widths=[], velocity=ZEROS)


class Reader:
    def __init__(self, contents):
        self.bytes = list(contents + bytes(3))
        self.range = 2**32 - 1
        self.code = int.from_bytes(bytes(self.bytes.pop(0) for _ in range(4)), "big")
        self.odds = defaultdict(lambda: [1, 1])

    def split(self, split):
        bit = int(self.code >= split)
        self.code, self.range = (
            (self.code - split, self.range - split) if bit else (self.code, split)
        )
        while self.range < 2**24:
            self.range, self.code = self.range << 8, self.code << 8 | self.bytes.pop(0)
        return bit

    def bit(self, *name):
        weights = self.odds[name]
        bit = self.split(self.range // sum(weights) * weights[0])
        weights[bit] += 2
        if sum(weights) > 1024:
            weights[:] = [(weight + 1) // 2 for weight in weights]
        return bit

    def bits(self, count):
        return sum(self.split(self.range // 2) << i for i in reversed(range(count)))

    def sized(self, width):
        return 2 ** (width - 1) + self.bits(width - 1) if width else 0

    def lone(self):
        return self.sized(self.bits(6))

    def count(self, name, most):
        return next((i for i in range(most) if not self.bit(name, min(i, 11))), most)

    def number(self, name):
        return self.sized(self.count(name, 64))

    def signed(self, magnitude):
        return -magnitude if magnitude and self.bits(1) else magnitude

    def near(self, name, guess):
        return (guess + self.signed(self.number(name))) % 2**64

    def width(self, expected):
        kind = min(expected, 3)
        if not self.bit("differs", kind):
            return expected
        if expected == 0 or (expected < 62 and self.bit("is_wider", kind)):
            return expected + 1 + self.count(("wider", kind), 61 - expected)
        return expected - 1 - self.count(("narrower", kind), expected - 1)


def open_envelope(message, seed):
    is_sound = zlib.crc32(message[:-4], seed).to_bytes(4, "little") == message[-4:]
    return Reader(message[1:-4]) if is_sound and message[0] == 1 else None


def row(rows, index):
    return rows[index] if index < len(rows) else ZEROS


def read_pose(reader, entry, base, nodes):
    entry.level = (reader.near("level", base.level) + 2**63) % 2**64 - 2**63
    entry.channels, widths, differs = [], [], 1
    ticks = 0 if base is NO_BASELINE else entry.tick - base.tick
    for channel in range(reader.near("channels", len(base.channels))):
        guess, old = row(base.channels, channel), row(base.widths, channel)
        if channel == nodes:
            guess = [
                math.floor(g + v * ticks + 0.5) for g, v in zip(guess, base.velocity, strict=True)
            ]
        elif channel != 2 * nodes:
            guess = [math.floor(g * 2.0 ** (base.level - entry.level) + 0.5) for g in guess]
        expected = [(quarters + 2) >> 2 for quarters in old]
        differs = reader.bit("channel_differs", differs, min(max(expected), 3))
        entry.channels.append([])
        widths.append([])
        for i in range(3):
            width = reader.width(expected[i]) if differs else 0
            entry.channels[-1].append(guess[i] + reader.signed(reader.sized(width)))
            widths[-1].append((old[i] + 4 * width) >> 1 if max(expected) else 4 * width)
    if base is not NO_BASELINE:
        entry.widths = widths
    if ticks > 0:
        moved = np.subtract(row(entry.channels, nodes), row(base.channels, nodes))
        entry.velocity = moved * (1 / ticks)


def read_entries(reader, sequence, tick, setup, packets):
    last_id = last_packet = last_index = 0
    while reader.bit("more"):
        entry = SimpleNamespace(tick=tick, is_gone=False, widths=[], velocity=ZEROS)
        base = NO_BASELINE
        if reader.bit("has_baseline"):
            last_packet = reader.near("baseline_packet", last_packet)
            last_index = reader.near("baseline_index", last_index) + 1
            base = packets[sequence - last_packet][last_index - 1]
            entry.id, entry.skeleton = base.id, base.skeleton
        else:
            entry.id = last_id = reader.near("id", last_id)
            entry.is_gone = reader.bit("is_gone")
            if entry.is_gone:
                yield entry
                continue
            entry.skeleton = reader.number("skeleton")
            reader.number("epoch")
        entry.tick -= reader.number("age")
        reader.number("wait")
        if base is not NO_BASELINE and not reader.bit("has_changed"):
            entry.level, entry.channels = base.level, base.channels
        else:
            read_pose(reader, entry, base, len(setup.skeletons[entry.skeleton].bones) + 1)
        yield entry
    assert not reader.bytes


def transforms_of(entry, skeleton):
    rests = [v1.Transform(), *(bone.rest for bone in skeleton.bones)]
    nodes = len(rests)
    steps = np.array(skeleton.steps) * 2.0**entry.level
    steps[[nodes, 2 * nodes]] /= 2.0**entry.level
    vectors = np.array([row(entry.channels, i) for i in range(3 * nodes)]) * steps[:, None]
    for rest, turn, move, growth in zip(rests, *vectors.reshape(3, nodes, 3), strict=True):
        r, t, s, p = rest.rotation, rest.translation, rest.scale, turn / 4
        a, aw = np.array([r.x, r.y, r.z]), r.w if rest.HasField("rotation") else 1
        b, bw = 2 * p / (1 + p @ p), (1 - p @ p) / (1 + p @ p)
        yield (
            move + np.array([t.x, t.y, t.z]),
            [*(aw * b + bw * a + np.cross(a, b)), aw * bw - a @ b],
            growth + ([s.x, s.y, s.z] if rest.HasField("scale") else 1),
        )


def check_poses(line, setup, packets):
    entries = [entry for _, packet in sorted(packets.items()) for entry in packet]
    latest = {entry.id: entry for entry in entries if entry.tick <= line["tick"]}
    there = [entry for _, entry in sorted(latest.items()) if not entry.is_gone]
    for entry, pose in zip(there, line["poses"], strict=True):
        assert (str(entry.id), entry.skeleton) == (pose["id"], pose["skeleton"])
        root, *bones = transforms_of(entry, setup.skeletons[entry.skeleton])
        np.testing.assert_allclose(np.concatenate(root), pose["root"], rtol=0, atol=2e-6)
        for i, part in enumerate(["translations", "rotations", "scales"]):
            numbers = np.concatenate([bone[i] for bone in bones])
            np.testing.assert_allclose(numbers, pose[part], rtol=0, atol=2e-6)


def test_the_page_is_enough_to_read_the_stored_stream():
    first, *lines = map(json.loads, FILE.read_text().splitlines())
    setup = v1.ReplicationSetup.FromString(base64.b64decode(first["setup"]))
    packets = {}
    for line in lines:
        outcome = "refused"
        if reader := open_envelope(base64.b64decode(line["packet"]), setup.stream):
            sequence, tick, _ = reader.lone(), reader.lone(), reader.lone()
            outcome = "ignored" if sequence in packets else "taken"
        assert outcome == line["outcome"]
        if outcome == "taken":
            assert tick == line["tick"]
            packets[sequence] = list(read_entries(reader, sequence, tick, setup, packets))
            check_poses(line, setup, packets)

        reader = open_envelope(base64.b64decode(line["acknowledgement"]), ~setup.stream % 2**32)
        newest, before = reader.lone(), reader.bits(64)
        assert {newest} | {newest - 1 - i for i in range(64) if before >> i & 1} == set(packets)
    assert {line["outcome"] for line in lines} == {"taken", "ignored", "refused"}
