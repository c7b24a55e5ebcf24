using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;
using Sinew;
using Sinew.V1;
using static Harness;

static class WebTest {
  static Tick Opening(string id) => new() { Number = 1, Scene = id, Open = Conformance.Scene };

  static SinewException Fails(string code,
                              Task call) => Refused(code, () => call.GetAwaiter().GetResult());

  static async Task<ulong> LastNumber(SinewWebClient client, string id) =>
      (await client.GetSceneAsync(new GetSceneRequest { Id = id })).Info.LastNumber;

  public static async Task GivesTheConformanceFrames() {
    using var server = new Server("--store none --require-scene-header");
    using var client = new SinewWebClient(server.Url);
    Scene description = Conformance.Scene;
    description.Id = "a b/é!*'()%";
    await using (WebScene scene = client.OpenScene(description)) {
      foreach (string stem in Conformance.Stems)
        Equal(Conformance.Frame(stem), await scene.StepAsync(Conformance.Tick(stem)), stem);
      Equal(5ul, (await scene.StepAsync(new Tick { Heartbeat = true })).Number);
      Equal(6ul, (await scene.StepAsync(new Tick())).Number);
    }
    Equal(0, (await client.ListScenesAsync(new ListScenesRequest())).Scenes.Count);
  }

  public static async Task MakesEveryOtherCall() {
    using var server = new Server("--store none --require-scene-header");
    using var client = new SinewWebClient(server.Url + "/");
    Equal(EmbeddedScene.Version, (await client.GetServerInfoAsync(new())).Version);
    Expect((await client.CheckRigAsync(new() { Rig = Conformance.Scene.Rigs["arm"] })).Ok, "a rig");
    var scenario = new Scenario { Scene = Conformance.Scene };
    scenario.Ticks.Add(Conformance.Stems.Select(Conformance.Tick));
    SolveResponse solved = await client.SolveAsync(new() { Scenario = scenario });
    Equal(Conformance.Checksum, solved.Frames.Last().Checksum);

    scenario.Scene.Id = "a";
    await client.CreateSceneAsync(new() { Scene = scenario.Scene });
    await client.StepAsync(new Tick { Scene = "a" });
    SnapshotResponse saved = await client.SnapshotAsync(new() { Id = "a" });
    await client.RestoreAsync(new() { Id = "b", Snapshot = saved.Snapshot });
    Equal(1ul, (await client.InspectSceneAsync(new() { Id = "b" })).Frame.Number);
    Equal(1ul, (await client.RaycastAsync(new() { Id = "b" })).LastNumber);
    await client.DeleteSceneAsync(new() { Id = "b" });
    Equal(StatusCode.NotFound, Fails("unknown-scene", LastNumber(client, "b")).Status);
  }

  // The ticks go on while the first server drains, while there is none, and on the second.
  public static async Task GivesTheEnginesFramesThroughADrain() {
    string flags =
        $"--store \"{Server.NewPath()}\" --drain-delay-seconds 0 --drain-grace-seconds 1";
    using var first = new Server(flags);
    using var client = new SinewWebClient(first.Url);
    Scene description = Mannequins("{'checksum': true}");
    using EmbeddedScene engine = EmbeddedScene.Create(description);
    WebScene scene = client.OpenScene(description);
    await scene.StepAsync(Walk(1));
    engine.Step(Walk(1));

    Task<Server> second = Task.Run(() => {
      first.Drain();
      return new Server(flags, first.Web);
    });
    try {
      for (ulong n = 2, after = 0; after < 10; ++n, after += second.IsCompleted ? 1u : 0) {
        Frame frame = await scene.StepAsync(Walk(n));
        frame.Draining = false;
        Equal(engine.Step(Walk(n)).ToMessage(), frame);
        await Task.Delay(10);
      }
    } finally {
      (await second).Dispose();
    }
  }

  public static async Task SendsATickAgainOnlyIfItHasANumber() {
    using var server = new Server();
    using var relay = new Relay(server);
    using var client = new SinewWebClient(relay.Url);
    using var hasty =
        new SinewWebClient(relay.Url, new() { CallTimeout = TimeSpan.FromSeconds(1) });
    relay.SpoilNextAnswer(Relay.Fault.Cut);
    Equal(1ul, (await client.StepAsync(Opening("a"))).Number);
    relay.SpoilNextAnswer(Relay.Fault.Silence);
    Equal(2ul, (await hasty.StepAsync(new Tick { Scene = "a", Number = 2 })).Number);
    relay.SpoilNextAnswer(Relay.Fault.Cut);
    Fails("unreachable", client.StepAsync(new Tick { Scene = "a" }));
    Equal(3ul, await LastNumber(client, "a"));
  }

  public static async Task KeepsTheOrderAndTheNumbersOfTicksThatAreNotAwaited() {
    using var server = new Server();
    using var client = new SinewWebClient(server.Url);
    WebScene scene = client.OpenScene(Conformance.Scene);
    var ids = new ulong[1];
    var tick = new Tick { Blocks = { new Block { Spawn = "arm", IdsColumn = ids } } };
    var frames = new List<Task<Frame>>();
    for (ids[0] = 1; ids[0] <= 20; ++ids[0]) frames.Add(scene.StepAsync(tick));
    Same(Enumerable.Range(1, 20).Select(n => (ulong)n),
         (await Task.WhenAll(frames)).Select(frame => frame.Sessions.Last().Id));
  }

  public static async Task GoesOnAfterARefusalAndEndsWhenItsServerStaysAway() {
    using var server = new Server("--store none --max-parsed-bytes 100000");
    var options = new WebClientOptions { GiveUp = TimeSpan.FromSeconds(0.2) };
    using var client = new SinewWebClient(server.Url, options);
    WebScene scene = client.OpenScene(Conformance.Scene);
    await scene.StepAsync(new Tick());
    var huge = new Tick { Despawn = { Enumerable.Repeat(1ul, 50_000) } };
    SinewException error = Fails("limit-exceeded", scene.StepAsync(huge));
    Equal((StatusCode.ResourceExhausted, "parsed_bytes"), (error.Status, error.Limit));
    Equal(2ul, (await scene.StepAsync(new Tick())).Number);

    server.Dispose();
    Equal(StatusCode.Unavailable, Fails("unreachable", scene.StepAsync(new Tick())).Status);
    using var next = new Server(web: server.Web);
    Fails("unreachable", scene.StepAsync(new Tick()));
  }

  public static async Task WatchesUntilTheSceneIsDeletedOrItIsCancelled() {
    using var server = new Server();
    using var client = new SinewWebClient(server.Url);
    await client.StepAsync(Opening("a"));
    using var cancel = new CancellationTokenSource();
    var others = new List<IAsyncEnumerator<WatchResponse>>();
    for (int i = 0; i < 4; ++i) {
      others.Add(client.WatchAsync(new() { Id = "a" }, cancel.Token).GetAsyncEnumerator());
      Expect(await others[i].MoveNextAsync(), "a first answer");
    }
    Task<bool>[] waiting = others.Select(watch => watch.MoveNextAsync().AsTask()).ToArray();
    cancel.Cancel();
    foreach (Task wait in waiting)
      Throws<OperationCanceledException>(() => wait.GetAwaiter().GetResult());

    var seen = new List<ulong>();
    async Task Watch() {
      await foreach (WatchResponse answer in client.WatchAsync(new() { Id = "a" })) {
        seen.Add(answer.Frame.Number);
        await(seen.Count < 3 ? client.StepAsync(new Tick { Scene = "a" })
                             : (Task)client.DeleteSceneAsync(new() { Id = "a" }));
      }
    }
    Fails("scene-deleted", Watch());
    Same(new ulong[] { 1, 2, 3 }, seen);
  }

  public static async Task SendsItsTokenOnlyToAServerThatItTrusts() {
    const string Token = "secret-of-the-red-writer";
    string path = Server.NewPath();
    File.WriteAllText(path + ".tokens", Token + " red read-write");
    Run("openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=localhost",
        "-keyout", path + ".key", "-out", path + ".crt");
    using var server = new Server(
        $"--store none --tokens \"{path}.tokens\" --tls-cert \"{path}.crt\" --tls-key \"{path}.key\"");
    string pinned = new X509Certificate2(path + ".crt").Thumbprint;
    using var trusting = new HttpClientHandler();
    trusting.ServerCertificateCustomValidationCallback = (_, got, _, _) => got.Thumbprint == pinned;
    async Task Call(WebClientOptions options) {
      using var client = new SinewWebClient("https://" + server.Web, options);
      await client.ListScenesAsync(new());
    }
    Fails("untrusted-server", Call(new() { Token = Token }));
    Fails("unauthenticated", Call(new() { Handler = trusting }));
    await Call(new() { Handler = trusting, Token = Token });
  }

  // Only the last of these sends anything.
  public static void RefusesBadAddressesAndTokens() {
    using var server = new Server();
    Refused("plaintext-token",
            () => new SinewWebClient("http://sinew.invalid", new() { Token = "t" }));
    Refused("bad-token", () => new SinewWebClient(server.Url, new() { Token = "t\n" }));
    Refused("bad-address", () => new SinewWebClient(server.Web));
    Refused("out-of-range", () => new SinewWebClient(server.Url, new() { CallTimeout = default }));
    using var astray = new SinewWebClient("http://" + server.Metrics);
    Fails("no-server", astray.ListScenesAsync(new()));
  }
}
