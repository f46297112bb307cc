service: incident

plugins:
  - notes-mcp/plugin
  - serverless-offline

provider:
  name: aws
  stage: sandbox
