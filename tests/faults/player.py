"""The Python client's player. match.py describes its commands."""

import sys

import sinew
from sinew import v1

scenes: dict[str, sinew.RemoteScene] = {}
moves: dict[str, list[sinew.SceneMove]] = {}


def describe(move: sinew.SceneMove) -> str:
    cause = move.cause
    why = f"{cause.status.name},{cause.code},{cause.limit}" if cause else "OK,,"
    return f"{move.from_address},{move.to_address},{move.took_over:d},{move.replayed},{why}"


def obey(name: str, command: str, *words: str) -> str:
    if command == "open":
        addresses, description, *numbers = words
        heartbeat, silence, give_up, snapshot_ticks, snapshot_bytes = map(int, numbers)
        moves[name] = []
        options = sinew.RemoteSceneOptions(
            heartbeat=heartbeat / 1000,
            silence=silence / 1000,
            give_up=give_up / 1000,
            snapshot_ticks=snapshot_ticks,
            snapshot_bytes=snapshot_bytes,
            on_move=moves[name].append,
        )
        opened = v1.Scene.FromString(bytes.fromhex(description))
        scenes[name] = sinew.RemoteScene.open(addresses.split(","), opened, options)
    elif command == "send":
        scenes[name].send(v1.Tick.FromString(bytes.fromhex(words[0])))
    elif command == "receive":
        return scenes[name].receive().SerializeToString().hex()
    elif command == "where":
        return " ".join([scenes[name].address, *map(describe, moves[name])])
    elif command == "close":
        scenes[name].close()
    return ""


for line in sys.stdin:
    try:
        print("OK", obey(*line.rstrip("\n").split(" ")), flush=True)
    except sinew.Error as error:
        print(error.status.name, error.code, error.limit, *error.message.split("\n"), flush=True)
