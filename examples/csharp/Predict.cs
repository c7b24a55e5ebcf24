// Predict MANNEQUIN.pb
//
// A player's machine predicts its own character, while the server's reports arrive 100 ms late.
// After a second the server starts an attack that the player did not foresee. The next report
// differs, and the predictor repairs the character. Here both scenes are in one process.
using System;
using System.Collections.Generic;
using System.IO;
using Sinew;
using Sinew.V1;

static class Predict {
  const ulong Player = 1, Ticks = 180, Surprise = 60;
  const int DelayTicks = 6;

  static int Main(string[] files) {
    if (files.Length != 1) {
      Console.Error.WriteLine("usage: Predict MANNEQUIN.pb");
      return 1;
    }
    try {
      Play(Describe(Rig.Parser.ParseFrom(File.ReadAllBytes(files[0]))));
      return 0;
    } catch (Exception error) when (error is SinewException or IOException) {
      Console.Error.WriteLine("error: " + error.Message);
      return 1;
    }
  }

  static Scene Describe(Rig mannequin) {
    mannequin.Sets.Add(IkSet.Parser.ParseJson("{\"solvers\": [{\"humanoid\": {}}]}"));
    return new Scene { Rigs = { ["hero"] = mannequin }, Output = new Output { Checksum = true } };
  }

  // What the player does, which both sides know.
  static Tick Input(ulong number) {
    var update = new SessionUpdate { Id = Player };
    update.Root = new Transform { Translation = new Vec3(0, 0, 1.25 * number / 60) };
    update.Targets["look"] = new Target { Position = new Vec3(2, 1.6, 5) };
    var tick = new Tick { Number = number, Updates = { update } };
    if (number == 1) {
      tick.Spawn.Add(new Spawn { Id = Player, Rig = "hero" });
      update.Play.Add(new Play { State = "walk" });
    }
    return tick;
  }

  static byte[] StepServer(EmbeddedScene server, ulong number) {
    Tick tick = Input(number);
    if (number == Surprise)
      tick.Updates[0].Play.Add(new Play { State = "attack" });
    server.Step(tick);
    var wanted = new Output { Bones = Output.Types.Bones.None, Checksum = true, State = true };
    return server.Inspect(new InspectSceneRequest { Output = wanted }).Bytes.ToArray();
  }

  static void Play(Scene description) {
    using EmbeddedScene server = EmbeddedScene.Create(description);
    using EmbeddedScene client = EmbeddedScene.Create(description);
    using var predictor = new Predictor(client);
    var link = new Queue<byte[]>();
    int agreed = 0;
    for (ulong number = 1; number <= Ticks; ++number) {
      predictor.Step(Input(number));
      link.Enqueue(StepServer(server, number));
      if (link.Count <= DelayTicks)
        continue;
      Frame report = Frame.Parser.ParseFrom(link.Dequeue());
      Verdict verdict = predictor.Confirm(report);
      if (verdict == Verdict.Agreed)
        ++agreed;
      else
        Console.WriteLine($"tick {report.Number}: {verdict}, at tick {number}");
      // A game would draw predictor.Frame here.
    }
    Console.WriteLine($"{agreed} reports agreed");
  }
}
