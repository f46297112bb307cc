# The plugin lays a project's serverless.yml over this, so any key here can be changed there.
provider:
  runtime: nodejs24.x
  architecture: arm64
  logRetentionInDays: 30
  logs:
    httpApi:
      format: >-
        {"time":"$context.requestTime","apiRequestId":"$context.requestId","ip":"$context.identity.sourceIp",
        "route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency",
        "awsRequestId":"$context.integration.requestId","error":"$context.error.message"}
  httpApi:
    payload: "2.0"

package:
  individually: true
  excludeDevDependencies: false
  patterns: ["!**"]

# The timeouts nest: API Gateway 30 s, the gateway 28 s, its call to the MCP Lambda 16 s, the MCP Lambda 15 s.
# An old version would stay callable, with its old lock and settings, so none is made. Each function says so, because
# the framework has set `provider.versionFunctions` before the plugin runs.
functions:
  gateway:
    handler: dist/gateway.handler
    role: GatewayRole
    timeout: 28
    memorySize: 512
    versionFunction: false
    package:
      patterns: [dist/gateway.mjs]
    # The plugin adds each service's two routes.
    events:
      - httpApi: GET /health
      - httpApi: GET /.well-known/oauth-protected-resource
      - httpApi: GET /.well-known/jwks.json
  mcp:
    handler: dist/mcp.handler
    role: McpRole
    timeout: 15
    memorySize: 1024
    versionFunction: false
    package:
      patterns: [dist/mcp.mjs, dist/mcp.mjs.map]
    url:
      authorizer: aws_iam
  # Left out when NOTES_SIGN_IN is issuer. Each route is throttled by itself, so a flood of one does not stop the rest.
  signIn:
    handler: dist/sign-in.handler
    role: SignInRole
    timeout: 25
    memorySize: 1024
    versionFunction: false
    package:
      patterns: [dist/sign-in.mjs]
    events:
      - httpApi: GET /.well-known/oauth-authorization-server
      - httpApi: GET /.well-known/openid-configuration
      - httpApi: POST /oauth/register
      - httpApi: POST /oauth/token
      - httpApi: GET /oauth/jwks
      - httpApi: POST /oauth/account-token
      - httpApi: ANY /oauth/{proxy+}

resources:
  extensions:
    HttpApiStage:
      Properties:
        # For all callers together, signed in or not. Each principal's own limit is NOTES_RATE_LIMIT.
        DefaultRouteSettings: { ThrottlingRateLimit: 1000, ThrottlingBurstLimit: 1000 }
