using System;
using System.Linq;
using System.Net.Http;

namespace Sinew {
  public sealed class WebClientOptions {
    /// <summary>A bearer token. It covers a whole tenant, so never give it to a player.</summary>
    public string Token { get; set; } = "";

    /// <summary>Lets the token go beyond loopback without TLS.</summary>
    public bool PlaintextToken { get; set; }

    /// <summary>For each attempt at a call.</summary>
    public TimeSpan CallTimeout { get; set; } = TimeSpan.FromMinutes(5);

    /// <summary>No attempt starts later than this after the first one failed.</summary>
    public TimeSpan GiveUp { get; set; } = TimeSpan.FromMinutes(1);

    /// <summary>For your own authorities, certificate or HTTP stack. It stays yours.</summary>
    public HttpMessageHandler? Handler { get; set; }

    internal void Check(Uri address) {
      if (CallTimeout <= TimeSpan.Zero || CallTimeout.TotalMilliseconds > int.MaxValue)
        throw SinewException.Invalid($"out-of-range: CallTimeout: give 1 to {int.MaxValue} ms");
      // HttpClient would quote a bad header in its error.
      if (Token == null || Token.Any(c => c < '!' || c > '~')) {
        throw SinewException.Invalid(
            "bad-token: a token is one word of printable ASCII; give it alone, without its " +
            "tenant, its rights or a line break");
      }
      if (Token != "" && address.Scheme != "https" && !address.IsLoopback && !PlaintextToken) {
        throw SinewException.Invalid(
            $"plaintext-token: anyone on the way to {address} could read the token; use https, " +
            "or allow it with PlaintextToken");
      }
    }
  }
}
