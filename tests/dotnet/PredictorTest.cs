using System;
using System.Collections.Generic;
using System.Linq;
using Google.Protobuf;
using Sinew;
using Sinew.V1;
using static Harness;

static class PredictorTest {
  sealed class Match : IDisposable {
    public readonly EmbeddedScene Server, Client;
    public readonly Predictor Predictor;
    // The server's reports, with states, and its frames, by tick.
    public readonly Dictionary<ulong, Frame> Reports = new(), Frames = new();
    readonly Output reported;

    public Match(string output = "{'checksum': true}", int historyTicks = 120) {
      Scene description = Mannequins(output);
      Server = EmbeddedScene.Create(description);
      Client = EmbeddedScene.Create(description);
      Predictor = new Predictor(Client, historyTicks);
      reported = new Output { Form = description.Output.Form, Checksum = true, State = true };
    }

    // `surprised` is a session that the server alone tells to play `clip`.
    public void Step(Tick tick, ulong surprised = 0, string clip = "attack") {
      Predictor.Step(tick);
      if (surprised != 0)
        tick.Updates.First(update => update.Id == surprised).Play.Add(new Play { State = clip });
      Frames[tick.Number] = Server.Step(tick).ToMessage();
      Reports[tick.Number] =
          Server.Inspect(new InspectSceneRequest { Output = reported }).ToMessage();
    }

    public Match Until(ulong last, ulong surpriseAt = 0) {
      for (ulong n = Predictor.Number + 1; n <= last; ++n) Step(Walk(n), n == surpriseAt ? 2u : 0);
      return this;
    }

    public void ExpectInStep() => Equal(Frames[Predictor.Number], Predictor.Frame.ToMessage());

    public void Dispose() {
      Predictor.Dispose();
      Client.Dispose();
      Server.Dispose();
    }
  }

  public static void RepairsFromAState() {
    foreach (string form in new[] { "READABLE", "BLOCKS" }) {
      using Match match = new Match($"{{'checksum': true, 'form': '{form}'}}").Until(20, 10);
      Equal(Verdict.Agreed, match.Predictor.Confirm(match.Reports[9]));
      Equal(Verdict.Diverged, match.Predictor.Confirm(match.Frames[12]));
      Equal(Verdict.Repaired, match.Predictor.Confirm(match.Reports[12]));
      match.ExpectInStep();
      Equal(Verdict.Agreed, match.Predictor.Confirm(match.Reports[12]), "the same report again");
      Equal(Verdict.Agreed, match.Predictor.Confirm(match.Frames[13]));
      match.Until(30).ExpectInStep();
    }
  }

  public static void RepairsTheNewestTickAtTheNextStep() {
    using Match match = new Match().Until(20, 10);
    Equal(Verdict.Repaired, match.Predictor.Confirm(match.Reports[20]));
    match.Until(21).ExpectInStep();
  }

  public static void ComparesWholeFramesWhenNoSessionIsGiven() {
    using Match match = new Match().Until(20, 10);
    Verdict Of(ulong n) =>
        match.Predictor.Confirm(new Frame { Number = n, Checksum = match.Frames[n].Checksum });
    Equal((Verdict.Agreed, Verdict.Diverged), (Of(9), Of(15)));
    Refused("no-checksum", () => match.Predictor.Confirm(new Frame { Number = 5 }));
    using Match blind = new Match("{}").Until(2);
    Refused("no-checksum", () => blind.Predictor.Confirm(blind.Reports[1]));
  }

  public static void KnowsTheEndsOfItsHistory() {
    using Match match = new Match(historyTicks: 5).Until(20, 10);
    Equal(Verdict.TooOld, match.Predictor.Confirm(match.Reports[15]));
    Equal(Verdict.TooOld, match.Predictor.Confirm(new Frame()));
    Equal(Verdict.TooNew, match.Predictor.Confirm(new Frame { Number = 21 }));
    Expect(Refused("out-of-range", () => match.Predictor.Rewrite(15, tick => tick))
               .Message.EndsWith("16 to 20"),
           "the ticks that it has");
    Refused("out-of-range", () => match.Predictor.Step(Walk(22)));
    Equal(Verdict.Repaired, match.Predictor.Confirm(match.Reports[16]));
    match.Predictor.Rewrite(16, tick => tick);
    match.ExpectInStep();
  }

  public static void RewritesAWrongGuess() {
    using Match match = new Match().Until(20, 10);
    match.Predictor.Rewrite(10, tick => {
      if (tick.Number == 10)
        tick.Updates[1].Play.Add(new Play { State = "attack" });
      return tick;
    });
    match.ExpectInStep();
  }

  public static void IsUnchangedByWhatTheEngineRefuses() {
    using Match match = new Match().Until(20);
    foreach (ulong n in new ulong[] { 12, 20 }) {
      var bad =
          new SessionResult { Id = 1, State = ByteString.CopyFromUtf8("no state at all, this") };
      Refused("snapshot-damaged",
              () => match.Predictor.Confirm(new Frame { Number = n, Sessions = { bad } }));
    }
    Throws<SinewException>(
        () => match.Predictor.Rewrite(10, tick => new Tick { Heartbeat = tick.Number == 15 }));
    Throws<SinewException>(() => match.Predictor.Step(new Tick { Heartbeat = true }));
    match.ExpectInStep();
    Equal(Verdict.Agreed, match.Predictor.Confirm(match.Reports[12]));
    match.Until(21).ExpectInStep();
  }

  public static void JoinsLateAndPredictsOnlyItsOwn() {
    using Match match = new Match().Until(200);
    using EmbeddedScene scene = EmbeddedScene.Create(Mannequins("{'checksum': true}"));
    using var late = new Predictor(scene);
    for (ulong n = 190; n <= 200; ++n) {
      Tick own = Walk(n, count: 1);
      if (n == 190)
        own.Spawn.Add(new Spawn { Id = 1, Rig = "hero" });
      Equal(n, late.Step(own).ToMessage().Number);
    }
    Equal(Verdict.Repaired, late.Confirm(match.Reports[192]));
    Equal(Verdict.Agreed, late.Confirm(match.Frames[200]));
    Equal(match.Frames[200].Sessions[0], late.Frame.Sessions[0].ToMessage());
  }

  public static void DoesNotRestoreWhatTheNextTickDespawns() {
    using Match match = new Match().Until(20, 10);
    Tick leaving = Walk(21, count: 1);
    leaving.Despawn.Add(2);
    match.Step(leaving);
    Equal(Verdict.Repaired, match.Predictor.Confirm(match.Reports[20]));
    match.ExpectInStep();
  }

  // Session 2 is in only every third frame.
  public static void EndsInStepWhateverTheOrderOfReports() {
    for (int seed = 0; seed < 20; ++seed) {
      var random = new Random(seed);
      using var match = new Match(historyTicks: 12);
      for (ulong n = 1; n <= 80; ++n) {
        Tick tick = Walk(n);
        tick.Updates[1].UpdatePeriod = 3;
        bool isSurprise = n < 60 && random.Next(8) == 0;
        match.Step(tick, isSurprise ? (ulong)random.Next(1, 3) : 0, n % 2 == 0 ? "run" : "idle");
        ulong late = (ulong)random.Next(15);
        if (late < n)
          Expect(match.Predictor.Confirm(match.Reports[n - late]) != Verdict.Diverged, "a repair");
      }
      for (ulong n = 78; n <= 80; ++n)
        Equal(Verdict.Agreed, match.Predictor.Confirm(match.Frames[n]), $"seed {seed}");
      match.ExpectInStep();
    }
  }
}
