using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Security.Authentication;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;

namespace Sinew {
  /// <summary>Calls by HTTP/1.1, in the Connect protocol.</summary>
  sealed class WebTransport : IDisposable {
    const double FirstPauseSeconds = 0.05, LongestPauseSeconds = 1;
    // By these a server says that it has left the call undone.
    static readonly string[] Refusals = { "draining", "stopping", "moving", "store-failed" };
    static readonly Random Jitter = new();

    readonly Uri address;
    readonly HttpClient http;
    readonly TimeSpan callTimeout, giveUp;

    public WebTransport(string url, WebClientOptions options) {
      if (!Uri.TryCreate(url?.TrimEnd('/') + "/", UriKind.Absolute, out address) ||
          (address.Scheme != "http" && address.Scheme != "https") || address.UserInfo != "") {
        throw SinewException.Invalid(
            "bad-address: give http://HOST:PORT or https://HOST:PORT, with no user in it");
      }
      options.Check(address);
      (callTimeout, giveUp) = (options.CallTimeout, options.GiveUp);
      http = new HttpClient(options.Handler ?? DefaultHandler(), options.Handler == null);
      http.Timeout = Timeout.InfiniteTimeSpan;
      http.DefaultRequestHeaders.ExpectContinue = false;
      http.DefaultRequestHeaders.Add("connect-protocol-version", "1");
      if (options.Token != "")
        http.DefaultRequestHeaders.Add("authorization", "Bearer " + options.Token);

      // Mono would otherwise hold small requests back, and open only two connections.
      ServicePoint point = ServicePointManager.FindServicePoint(address);
      point.UseNagleAlgorithm = false;
      point.ConnectionLimit = int.MaxValue;
    }

    /// <summary>`repeatable` says that the call does no harm if it arrives twice.</summary>
    public async Task<T> Call<T>(string method, IMessage request, string scene, bool repeatable,
                                 MessageParser<T> parser, CancellationToken cancel)
        where T : IMessage<T> {
      byte[] body = request.ToByteArray();
      var outage = new Stopwatch();
      for (double pause = FirstPauseSeconds;; pause = Math.Min(2 * pause, LongestPauseSeconds)) {
        try {
          return Parse(parser, await Attempt(method, body, scene, cancel).ConfigureAwait(false));
        } catch (SinewException error) {
          outage.Start();
          bool mayRetry = repeatable ? Connect.IsOutage(error) : Refusals.Contains(error.Code);
          if (!mayRetry || outage.Elapsed.TotalSeconds + pause > giveUp.TotalSeconds)
            throw;
        }
        await Task.Delay(Spread(pause), cancel).ConfigureAwait(false);
      }
    }

    public async IAsyncEnumerable<T> Follow<T>(string method, byte[] envelope, string scene,
                                               MessageParser<T> parser,
                                               [EnumeratorCancellation] CancellationToken cancel)
        where T : IMessage<T> {
      using HttpResponseMessage response =
          await Translated(Post(method, "application/connect+proto", envelope, scene,
                                HttpCompletionOption.ResponseHeadersRead, cancel),
                           cancel)
              .ConfigureAwait(false);
      Stream stream = await response.Content.ReadAsStreamAsync().ConfigureAwait(false);
      // On Mono, a read that has begun does not heed its token.
      using CancellationTokenRegistration stop = cancel.Register(response.Dispose);
      while (await Translated(Connect.ReadEnvelope(stream, cancel), cancel)
                 .ConfigureAwait(false) is byte[] message) {
        yield return Parse(parser, message);
      }
    }

    public void Dispose() => http.Dispose();

    HttpMessageHandler DefaultHandler() => new HttpClientHandler { AllowAutoRedirect = false,
                                                                   UseProxy = !address.IsLoopback };

    async Task<byte[]> Attempt(string method, byte[] body, string scene, CancellationToken cancel) {
      using var timer = CancellationTokenSource.CreateLinkedTokenSource(cancel);
      timer.CancelAfter(callTimeout);
      try {
        Task<HttpResponseMessage> post =
            Post(method, "application/proto", body, scene, HttpCompletionOption.ResponseContentRead,
                 timer.Token);
        using HttpResponseMessage response =
            await Translated(post, timer.Token).ConfigureAwait(false);
        return await response.Content.ReadAsByteArrayAsync().ConfigureAwait(false);
      } catch (OperationCanceledException) when (timer.IsCancellationRequested) {
        cancel.ThrowIfCancellationRequested();
        throw new SinewException(StatusCode.DeadlineExceeded,
                                 $"timeout: no answer came in {callTimeout.TotalSeconds} s");
      }
    }

    async Task<HttpResponseMessage> Post(string method, string type, byte[] body, string scene,
                                         HttpCompletionOption until, CancellationToken cancel) {
      var request =
          new HttpRequestMessage(HttpMethod.Post, new Uri(address, "sinew.v1.IkService/" + method));
      request.Content = new ByteArrayContent(body);
      request.Content.Headers.ContentType = new MediaTypeHeaderValue(type);
      if (scene != "")
        request.Headers.Add("sinew-scene", PercentEncoded(scene));
      HttpResponseMessage response =
          await http.SendAsync(request, until, cancel).ConfigureAwait(false);
      if (response.StatusCode == HttpStatusCode.OK &&
          response.Content.Headers.ContentType?.MediaType == type) {
        return response;
      }
      using (response) throw await Connect.ErrorIn(response, address).ConfigureAwait(false);
    }

    // Each runtime has its own exceptions for a failed connection, and for a cancelled one.
    async Task<T> Translated<T>(Task<T> work, CancellationToken cancel) {
      try {
        return await work.ConfigureAwait(false);
      } catch (Exception) when (cancel.IsCancellationRequested) {
        throw new OperationCanceledException(cancel);
      } catch (Exception error)
          when (error is HttpRequestException or IOException or WebException or SocketException) {
        string why = error.GetBaseException().Message;
        if (IsDistrust(error)) {
          throw new SinewException(
              StatusCode.Unauthenticated,
              $"untrusted-server: {address} has no certificate that is trusted here ({why})",
              error);
        }
        throw new SinewException(
            StatusCode.Unavailable,
            $"unreachable: no answer from {address}; is sinewd running with --web? ({why})", error);
      }
    }

    // A handshake that a dying server cuts off is an outage like any other.
    static bool IsDistrust(Exception? error) {
      for (; error != null; error = error.InnerException) {
        if (error is AuthenticationException)
          return error.GetBaseException() is not(IOException or SocketException);
      }
      return false;
    }

    static T Parse<T>(MessageParser<T> parser, byte[] answer)
        where T : IMessage<T> {
      try {
        return parser.ParseFrom(answer);
      } catch (InvalidProtocolBufferException error) {
        throw new SinewException(StatusCode.DataLoss, "malformed: the answer does not parse",
                                 error);
      }
    }

    // At random, so that a server's scenes do not all come back at once.
    static TimeSpan Spread(double seconds) {
      lock (Jitter) return TimeSpan.FromSeconds(seconds * (1 + Jitter.NextDouble()) / 2);
    }

    // Uri.EscapeDataString leaves different characters alone on different runtimes.
    static string PercentEncoded(string id) {
      static bool IsPlain(char c) => c < 128 && (char.IsLetterOrDigit(c) || "-._~".Contains(c));
      return string.Concat(
          Encoding.UTF8.GetBytes(id).Select(b => IsPlain((char)b) ? $"{(char)b}" : $"%{b:X2}"));
    }
  }
}
