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
# The plugin adds each one's handler, role and files, from cli/project/lambdas.ts.
functions:
  gateway:
    timeout: 28
    memorySize: 512
    # The plugin adds each service's two routes.
    events:
      - httpApi: GET /health
      - httpApi: GET /.well-known/oauth-protected-resource
      - httpApi: GET /.well-known/jwks.json
  mcp:
    timeout: 15
    memorySize: 1024
    url:
      authorizer: aws_iam
  # Left out when NOTES_SIGN_IN is issuer. Each route is throttled by itself, so a flood of one does not stop the rest.
  signIn:
    timeout: 25
    memorySize: 1024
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
