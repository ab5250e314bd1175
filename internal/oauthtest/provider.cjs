// Runs oidc-provider on a free loopback port, and prints its URL. See oauthtest.go.
const { createServer } = require("node:http");
const { createPublicKey } = require("node:crypto");
const { Provider } = require("oidc-provider");

const scopes = ["read", "write", "brief", "fleeting"];
const machine = { grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
const person = {
  application_type: "native",
  grant_types: ["authorization_code", "refresh_token"],
  redirect_uris: ["http://127.0.0.1/callback"],
};

/** @typedef {{scopes: Set<string>, grantId?: string, clientId: string}} Token */

/** @type {Set<string>} */
const begun = new Set();

/** @type {(context: unknown, token: Token) => number} */
function accessLife(_, token) {
  const grant = token.grantId ?? token.clientId;
  if (!token.scopes.has("brief") || begun.has(grant)) return 3600;
  begun.add(grant);
  return 1;
}

/** @type {(context: unknown, token: Token) => number} */
function refreshLife(_, token) {
  return token.scopes.has("fleeting") ? 1 : 3600;
}

const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const key = createPublicKey(process.env.SIGNER_KEY).export({ format: "jwk" });
  const provider = new Provider(issuer, {
    clients: [
      { ...machine, client_id: "service", client_secret: process.env.SECRET },
      { ...machine, client_id: "signer", token_endpoint_auth_method: "private_key_jwt", jwks: { keys: [{ ...key, kid: "1" }] } },
      { ...person, client_id: "public", token_endpoint_auth_method: "none" },
      { ...person, client_id: "confidential", client_secret: process.env.SECRET },
    ],
    scopes: ["openid", "offline_access", ...scopes],
    clockTolerance: 0,
    rotateRefreshToken: true,
    ttl: { AccessToken: accessLife, ClientCredentials: accessLife, RefreshToken: refreshLife },
    features: {
      clientCredentials: { enabled: true },
      introspection: { enabled: true },
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: scopes.join(" ") }) },
    },
  });
  server.on("request", provider.callback());
  console.log(`issuer ${issuer}`);
});

// The test has ended, however it did.
process.stdin.on("end", () => process.exit()).resume();
