using System;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading.Tasks;
using static Harness;

// A real sinewd, with its web port on loopback.
sealed class Server : IDisposable {
  readonly Process process;

  public Server(string flags = "--store none", string web = "127.0.0.1:0") {
    var start = new ProcessStartInfo(
        Bin + "/sinewd", $"--listen 127.0.0.1:0 --metrics 127.0.0.1:0 --web {web} {flags}");
    start.UseShellExecute = false;
    start.RedirectStandardOutput = start.RedirectStandardError = true;
    process = Process.Start(start);
    Task<string> log = process.StandardError.ReadToEndAsync();
    string NextAddress() =>
        process.StandardOutput.ReadLine()?.Split(' ')[2] ?? throw new Exception(log.Result);
    (_, Metrics, Web) = (NextAddress(), NextAddress(), NextAddress());
  }

  public string Metrics { get; }
  public string Web { get; }
  public string Url => "http://" + Web;

  public static string NewPath() => Path.Combine(Scratch, Guid.NewGuid().ToString());

  public void Drain() {
    Run("sh", "-c", $"kill -TERM {process.Id}");
    process.WaitForExit();
    Equal(0, process.ExitCode, "sinewd's exit");
  }

  public void Dispose() {
    if (!process.HasExited)
      process.Kill();
    process.WaitForExit();
  }
}

// Passes bytes between a client and a server, and can lose the server's next answer.
sealed class Relay : IDisposable {
  public enum Fault { None, Cut, Silence }

  readonly TcpListener listener = new(IPAddress.Loopback, 0);
  readonly int serversPort;
  volatile Fault next;

  public Relay(Server server) {
    serversPort = new Uri(server.Url).Port;
    listener.Start();
    _ = Accept();
  }

  public string Url => $"http://{listener.LocalEndpoint}";

  public void SpoilNextAnswer(Fault fault) => next = fault;

  public void Dispose() => listener.Stop();

  async Task Accept() {
    while (true) _ = Serve(await listener.AcceptTcpClientAsync());
  }

  async Task Serve(TcpClient client) {
    using var server = new TcpClient();
    using (client) {
      await server.ConnectAsync(IPAddress.Loopback, serversPort);
      await Task.WhenAny(client.GetStream().CopyToAsync(server.GetStream()),
                         Answer(server.GetStream(), client.GetStream()));
    }
  }

  async Task Answer(Stream server, Stream client) {
    var bytes = new byte[65536];
    Fault fault = Fault.None;
    for (int count; (count = await server.ReadAsync(bytes, 0, bytes.Length)) > 0;) {
      if (fault == Fault.None && next != Fault.None)
        (fault, next) = (next, Fault.None);
      if (fault == Fault.Cut)
        return;
      if (fault == Fault.None)
        await client.WriteAsync(bytes, 0, count);
    }
  }
}
