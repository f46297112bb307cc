# Every alarm goes to one topic, which has no subscriber until the team adds one.
Resources:
  AlarmTopic:
    Type: AWS::SNS::Topic

  GatewayErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: &any-in-five-minutes
        Statistic: Sum
        Period: 300
        EvaluationPeriods: 1
        Threshold: 0
        ComparisonOperator: GreaterThanThreshold
        TreatMissingData: notBreaching
        AlarmActions: [{ Ref: AlarmTopic }]
      AlarmDescription: The gateway Lambda crashed or timed out.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: &gateway [{ Name: FunctionName, Value: { Ref: GatewayLambdaFunction } }]

  McpErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *any-in-five-minutes
      AlarmDescription: The MCP Lambda crashed or timed out.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: &mcp [{ Name: FunctionName, Value: { Ref: McpLambdaFunction } }]

  GatewayThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *any-in-five-minutes
      AlarmDescription: Lambda throttled the gateway. Check the account's concurrency quota.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: *gateway

  McpThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *any-in-five-minutes
      AlarmDescription: Lambda throttled the MCP Lambda. Check the account's concurrency quota.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: *mcp

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *any-in-five-minutes
      AlarmDescription: Callers got a 5xx answer. The log of the gateway, or of the sign-in Lambda, names the cause.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{ Name: ApiId, Value: { Ref: HttpApi } }]

  ToolErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *any-in-five-minutes
      AlarmDescription: A tool call failed. Its audit record has the reason.
      Namespace: notes-mcp
      MetricName: ToolErrors
      Dimensions: &own-metric [{ Name: service, Value: { Ref: GatewayLambdaFunction } }]

  DroppedToolsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *any-in-five-minutes
      AlarmDescription: The gateway withheld a tool definition. Its log has the reason, under "tool dropped".
      Namespace: notes-mcp
      MetricName: DroppedTools
      Dimensions: *own-metric
