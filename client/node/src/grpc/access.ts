// Addresses, certificates and tokens, and what to say when a server will not have them.
import { readFile } from 'node:fs/promises';
import { isIP, isIPv4 } from 'node:net';
import { checkServerIdentity } from 'node:tls';

import { ChannelCredentials, type ChannelOptions } from '@grpc/grpc-js';

import { SinewError, type Status, invalid, quoted, textOf } from '../errors.js';
import { checkToken } from '../options.js';
import type { ClientOptions, TlsOptions } from './options.js';

interface Destination {
  uri: string;
  host: string;
  local: boolean;
}

const tlsOf = ({ tls }: ClientOptions): TlsOptions | undefined =>
  tls === true ? {} : tls || undefined;

// A name such as 127.0.0.1.2 would be looked up, and could lead anywhere.
const isLoopback = (host: string): boolean =>
  /^(localhost|\[::1\])$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));

function findDestination(address: string): Destination {
  if (/^unix:.+$/.test(address)) return { uri: address, host: 'localhost', local: true };
  const [, host, port] = /^([^\s/:]+|\[\S+\]):(\d+)$/.exec(address) ?? [];
  if (host && Number(port) >= 1 && Number(port) <= 65535) {
    return { uri: `dns:${address}`, host: host.replace(/^\[|\]$/g, ''), local: isLoopback(host) };
  }
  throw invalid(`bad-address: ${quoted(String(address))} is neither HOST:PORT nor unix:PATH`);
}

/** Checks all that can be known without a connection or a file. */
export function checkAccess(address: string, options: ClientOptions): Destination {
  const destination = findDestination(address);
  checkToken(options, address, destination.local || Boolean(options.tls), 'set tls');
  return destination;
}

async function readPem(
  tls: TlsOptions,
  field: 'ca' | 'certificate' | 'key',
  label: string,
): Promise<Buffer | undefined> {
  const path = tls[field];
  if (!path) return undefined;
  const refusal = (why: string): SinewError =>
    invalid(`bad-certificate: tls.${field}: ${why}; give the path of a PEM file`);
  // Node's own TLS options take the contents, and a key must not reach an error.
  if (typeof path !== 'string' || path.includes('-----')) throw refusal('it is not a path');
  const pem = await readFile(path).catch((error: unknown) => {
    throw refusal(`cannot read ${quoted(path)}: ${textOf(error)}`);
  });
  if (!pem.includes(`${label}-----`)) throw refusal(`${quoted(path)} has no ${label}`);
  return pem;
}

/** `name` is what the server's certificate must be for. */
async function loadCredentials(tls: TlsOptions, name: string): Promise<ChannelCredentials> {
  if (!tls.certificate !== !tls.key) {
    throw invalid('bad-certificate: tls.certificate and tls.key go together; give both');
  }
  const ca = await readPem(tls, 'ca', 'CERTIFICATE');
  const certificate = await readPem(tls, 'certificate', 'CERTIFICATE');
  const key = await readPem(tls, 'key', 'PRIVATE KEY');
  try {
    return ChannelCredentials.createSsl(ca, key, certificate, {
      checkServerIdentity: (_, theirs) => checkServerIdentity(name, theirs),
    });
  } catch (error) {
    throw invalid(
      'bad-certificate: the TLS files do not load; check that they are whole, and that the key ' +
        `is the certificate's and has no passphrase (${textOf(error)})`,
    );
  }
}

/** What a channel is made from. */
export interface ChannelPlan {
  uri: string;
  credentials: ChannelCredentials;
  settings: ChannelOptions;
}

export async function prepareChannel(
  address: string,
  options: ClientOptions,
): Promise<ChannelPlan> {
  const { uri, host, local } = checkAccess(address, options);
  // gRPC sends even loopback calls to $http_proxy.
  const settings: ChannelOptions = local ? { 'grpc.enable_http_proxy': 0 } : {};
  const tls = tlsOf(options);
  if (!tls) return { uri, credentials: ChannelCredentials.createInsecure(), settings };
  const name = tls.serverName || host;
  // gRPC always puts a name in the handshake, where newer versions of Node refuse an IP address.
  settings['grpc.ssl_target_name_override'] = isIP(name) ? 'sinew.invalid' : name;
  return { uri, credentials: await loadCredentials(tls, name), settings };
}

/** gRPC gives every failure to connect as UNAVAILABLE, and only its text tells them apart. */
export function whyNotConnected(
  failure: SinewError,
  address: string,
  options: ClientOptions,
): SinewError {
  const { status, message } = failure;
  const server = quoted(address);
  const tls = tlsOf(options);
  const explained = (status: Status, words: string): SinewError =>
    new SinewError(status, `${words} (${message.replace(/\s+/g, ' ').trim()})`);
  const untrusted = (words: string): SinewError =>
    explained('UNAUTHENTICATED', `untrusted-server: ${server} ${words}`);

  if (status === 'RESOURCE_EXHAUSTED') return failure;
  if (status === 'UNAUTHENTICATED' || status === 'PERMISSION_DENIED') {
    const why = options.token
      ? 'does not accept this token; give one that it lists'
      : 'wants a token; give one in the option token';
    return explained(status, `unauthenticated: ${server} ${why}`);
  }
  if (message.includes('does not match certificate')) {
    return untrusted('has a certificate for another name; use that, or give it in tls.serverName');
  }
  if (/wrong version number|packet length too long/.test(message)) {
    return untrusted('has no TLS; turn it on there, or off here');
  }
  if (/self.signed|unable to (verify|get)|certificate (has|is not|signature)/.test(message)) {
    return untrusted(
      'has a certificate that has expired or is from another authority; give that in tls.ca',
    );
  }
  if (/ECONNRESET|EPIPE|Failed to connect|closed|disconnected|dropped|alert/.test(message)) {
    const guess = !tls
      ? 'it may want TLS'
      : tls.certificate
        ? "it may not trust the client's certificate, or have no TLS"
        : 'it may want a client certificate, or have no TLS';
    const words = `hung-up: ${server} took the connection and closed it; ${guess}`;
    return explained('UNAVAILABLE', words);
  }
  const words = `unreachable: no Sinew server answers at ${server}; is sinewd running?`;
  return explained('UNAVAILABLE', words);
}
