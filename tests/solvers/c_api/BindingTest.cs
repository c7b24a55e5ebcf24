// Calls the parts of examples/csharp/Sinew.cs that Predict.cs does not. It prints what fails.
using System;
using System.IO;
using System.Linq;
using Sinew;

static class BindingTest {
  static int failures;

  static void Expect(bool holds, string rule) {
    if (holds)
      return;
    Console.Error.WriteLine("failed: " + rule);
    ++failures;
  }

  static string Refusal(Action call) {
    try {
      call();
      return "";
    } catch (SinewException error) {
      return error.Status + " " + error.Message;
    }
  }

  static int Main(string[] files) {
    var description = File.ReadAllBytes(files[0]);
    var scene = EmbeddedScene.Create(description, new Setting { Name = "threads", Value = 2 });
    scene.Step(File.ReadAllBytes(files[1]));
    var twin = EmbeddedScene.Restore(scene.Snapshot());
    var tick = File.ReadAllBytes(files[2]);
    Expect(twin.Step(tick).SequenceEqual(scene.Step(tick)), "a restored scene goes on alike");
    Expect(scene.Inspect(new byte[0]).Take(2).SequenceEqual(new byte[] { 8, 2 }),
           "Inspect gives tick 2");
    Expect(scene.Raycast(new byte[0]).Last() == 2, "Raycast knows tick 2");
    Expect(EmbeddedScene.Version.Count(c => c == '.') == 2, "the version has three parts");
    Expect(Refusal(() => scene.Step(new byte[] { 255 })).StartsWith("3 malformed: tick"),
           "a bad tick");
    var oneBone = new[] { new Setting { Name = "rigs", Value = 9 },
                          new Setting { Name = "bones", Value = 1 } };
    Expect(Refusal(() => EmbeddedScene.Create(description, oneBone)).Contains("`bones` of 1"),
           "a limit");
    return failures;
  }
}
