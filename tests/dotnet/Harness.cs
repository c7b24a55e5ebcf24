// Tests BIN_FOLDER SCRATCH_FOLDER NAME, from the repository's root.
//
// A test is a public static method of a class whose name ends in Test.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Sinew;
using Sinew.V1;

static class Harness {
  public static string Bin, Scratch;

  static int Main(string[] arguments) {
    (Bin, Scratch) = (arguments[0], arguments[1]);
    const BindingFlags Flags = BindingFlags.Public | BindingFlags.Static;
    var types = typeof(Harness).Assembly.GetTypes().Where(type => type.Name.EndsWith("Test"));
    int passed = 0, failed = 0;
    foreach (MethodInfo test in types.SelectMany(type => type.GetMethods(Flags))) {
      string name = $"{test.DeclaringType.Name}.{test.Name}";
      if (!name.Contains(arguments[2]))
        continue;
      try {
        if (test.Invoke(null, null) is Task task && !task.Wait(TimeSpan.FromMinutes(2)))
          throw new TimeoutException();
        ++passed;
      } catch (Exception error) {
        Console.WriteLine($"FAILED {name}: {error.InnerException ?? error}");
        ++failed;
      }
    }
    Console.WriteLine($"{passed} passed, {failed} failed");
    return failed == 0 && passed > 0 ? 0 : 1;
  }

  public static void Expect(bool holds, string what) {
    if (!holds)
      throw new Exception("expected: " + what);
  }

  public static void Equal<T>(T wanted, T got, string what = "") {
    if (!EqualityComparer<T>.Default.Equals(wanted, got))
      throw new Exception($"{what}: wanted {wanted}, got {got}");
  }

  public static void Same<T>(IEnumerable<T> wanted, IEnumerable<T> got, string what = "") {
    if (!wanted.SequenceEqual(got))
      throw new Exception(
          $"{what}: wanted {string.Join(" ", wanted)}, got {string.Join(" ", got)}");
  }

  public static T Throws<T>(Action call)
      where T : Exception {
    try {
      call();
    } catch (T error) {
      return error;
    }
    throw new Exception($"expected a {typeof(T).Name}");
  }

  public static SinewException Refused(string code, Action call) {
    SinewException error = Throws<SinewException>(call);
    Equal(code, error.Code, error.Message);
    return error;
  }

  public static void Run(string program, params string[] arguments) {
    var start = new ProcessStartInfo(program, string.Join(" ", arguments.Select(a => $"\"{a}\"")));
    start.UseShellExecute = false;
    start.RedirectStandardOutput = start.RedirectStandardError = true;
    using Process process = Process.Start(start);
    Task<string> errors = process.StandardError.ReadToEndAsync();
    process.StandardOutput.ReadToEnd();
    process.WaitForExit();
    Equal(0, process.ExitCode, errors.Result);
  }

  // The mannequin as "hero", with a whole humanoid's IK, hitboxes and a slope.
  public static Scene Mannequins(string output) {
    string path = Path.Combine(Scratch, "mannequin.pb");
    if (!File.Exists(path))
      Run(Bin + "/sinew", "import", "builtin:mannequin", "-o", path);
    Rig rig = Rig.Parser.ParseFrom(File.ReadAllBytes(path));
    rig.MergeFrom(Rig.Parser.ParseJson(Json(
        "{'sets': [{'solvers': [{'humanoid': {'grounding': {}}}]}], 'hitboxes': {'humanoid': {}}}")));
    Scene scene = Scene.Parser.ParseJson(Json(
        $"{{'ground': {{'planes': [{{'normal': {{'y': 1, 'z': -0.05}}}}]}}, 'output': {output}}}"));
    scene.Rigs["hero"] = rig;
    return scene;
  }

  // Sessions 1 to `count` walk abreast.
  public static Tick Walk(ulong number, ulong count = 2) {
    var tick = new Tick { Number = number };
    for (ulong id = 1; id <= count; ++id) {
      var update = new SessionUpdate { Id = id };
      update.Root = new Transform { Translation = new Vec3(id, 0.001 * number, 0.02 * number) };
      update.Targets["look"] = new Target { Position = new Vec3(5 * Math.Sin(0.1 * number), 1, 9) };
      tick.Updates.Add(update);
      if (number != 1)
        continue;
      tick.Spawn.Add(new Spawn { Id = id, Rig = "hero" });
      update.Play.Add(new Play { State = "walk", AtSeconds = 0.13f * id });
    }
    return tick;
  }

  public static string Json(string text) => text.Replace('\'', '"');
}

// The files of examples/conformance.
static class Conformance {
  const string Folder = "examples/conformance/";

  public static Scene Scene => Scene.Parser.ParseFrom(File.ReadAllBytes(Folder + "scene.pb"));
  public static ulong Checksum => ulong.Parse(File.ReadAllText(Folder + "checksum.txt"));

  // Each tick's files, less their endings.
  public static string[] Stems =>
      Directory.GetFiles(Folder, "*.tick.pb").OrderBy(path => path).Select(p => p[..^ 8]).ToArray();

  public static Tick Tick(string stem) =>
      Sinew.V1.Tick.Parser.ParseFrom(File.ReadAllBytes(stem + ".tick.pb"));
  public static Frame Frame(string stem) =>
      Sinew.V1.Frame.Parser.ParseFrom(File.ReadAllBytes(stem + ".frame.pb"));
}
