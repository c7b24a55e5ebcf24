import asyncio
import contextlib
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import match_frames, match_scene, match_ticks, refused, wait_until

import sinew
from sinew import RemoteSceneOptions, aio, v1

TICKS = match_ticks(40)


@pytest.mark.parametrize("name", ["Client", "RemoteScene"])
def test_it_has_every_method_of_the_plain_class(name):
    def public(kind):
        return {name for name, _ in inspect.getmembers(kind) if not name.startswith("_")}

    assert public(getattr(aio, name)) == public(getattr(sinew, name))


def test_scenes_of_one_loop_come_through_a_drain_and_a_kill(start_server, server):
    first, second = start_server(), start_server()

    async def play(together):
        moves = asyncio.Queue()
        options = RemoteSceneOptions(
            silence=30,
            heartbeat=0.02,
            ticks_ahead=4,
            on_move=lambda move: moves.put_nowait((move.to_address, threading.current_thread())),
        )
        addresses = [first.address, second.address, server.address]
        async with await aio.RemoteScene.open(addresses, match_scene(), options) as scene:
            frames = [await scene.step(tick) for tick in TICKS[:10]]
            if await together.wait() == 0:
                first.process.terminate()
            assert await moves.get() == (second.address, threading.main_thread())
            for tick in TICKS[10:30]:
                await scene.send(tick)
            if await together.wait() == 0:
                second.kill()
            for tick in TICKS[30:]:
                await scene.send(tick)
            frames += [await scene.receive() for _ in range(scene.pending)]
        assert scene.id not in server.scene_ids()
        return frames

    async def main():
        together = asyncio.Barrier(3)
        return await asyncio.gather(*(play(together) for _ in range(3)))

    assert asyncio.run(main()) == [match_frames(40)] * 3


def test_a_wait_that_is_cancelled_loses_nothing(start_relay, server):
    relay = start_relay(server)

    async def main():
        options = RemoteSceneOptions(ticks_ahead=1)
        async with await aio.RemoteScene.open(relay.address, match_scene(), options) as scene:
            relay.server = None
            relay.cut()
            await scene.send(TICKS[0])
            for wait in scene.receive(), scene.send(TICKS[1]):
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(wait, 0.01)
            assert not scene.ready()
            relay.server = server
            return [await scene.receive(), await scene.step(TICKS[1])]

    assert asyncio.run(main()) == match_frames(40)[:2]


def test_steps_that_overlap_each_get_their_own_frame(server):
    async def main():
        async with await aio.RemoteScene.open(server.address, match_scene()) as scene:
            first = asyncio.create_task(scene.step(TICKS[0]))
            await asyncio.sleep(0)
            wait_until(scene.ready)  # Its frame has come, and the loop has not heard of that.
            second = await scene.step(TICKS[1])
            return [await first, second, *await asyncio.gather(*map(scene.step, TICKS[2:]))]

    assert asyncio.run(main()) == match_frames(40)


@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_calls_to_a_silent_server_end_when_they_are_called_off(start_relay, server, ending):
    relay = start_relay(server)

    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        client = await aio.Client.connect(relay.address)
        relay.mute()
        call = asyncio.create_task(client.get_server_info())
        await asyncio.sleep(0.02)
        if ending == "cancel":
            call.cancel()
            await asyncio.to_thread(int)  # The one thread is free again.
            await client.close()
        else:
            await client.close()
            with pytest.raises(sinew.Error):
                await call

    asyncio.run(main())


def test_an_on_move_that_would_never_be_awaited_is_refused():
    with refused("wrong-type", "on_move"):
        RemoteSceneOptions(on_move=asyncio.Queue().put)


def test_an_open_that_is_cancelled_ends_its_search(start_relay):
    before = set(threading.enumerate())
    with pytest.raises(TimeoutError):
        asyncio.run(
            asyncio.wait_for(
                aio.RemoteScene.open(
                    start_relay(None).address, v1.Scene(), RemoteSceneOptions(give_up=3600)
                ),
                0.05,
            )
        )
    wait_until(lambda: all(t.name != "sinew-scene" for t in set(threading.enumerate()) - before))


def test_a_client_steps_watches_and_hands_a_scene_on(server):
    async def main():
        async with await aio.Client.connect(server.address) as client:
            await client.create_scene(match_scene("awaited"))
            async with contextlib.aclosing(client.watch(v1.WatchRequest(id="awaited"))) as answers:
                assert (await anext(answers)).info.last_number == 0
                await client.step(v1.Tick(scene="awaited", blocks=TICKS[0].blocks))
                assert (await anext(answers)).info.session_count == 3
            saved = await client.snapshot(id="awaited")
            await client.delete_scene("awaited")
            with refused("unknown-scene"):
                await client.get_scene("awaited")
        async with await aio.RemoteScene.restore(server.address, "", saved.snapshot) as scene:
            return await scene.step(TICKS[1])

    assert asyncio.run(main()) == match_frames(40)[1]
