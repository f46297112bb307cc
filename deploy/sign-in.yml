# Added when NOTES_SIGN_IN is gateway. The key, and the rights to it and to a secret, are in cli/deploy/sign-in.ts.
Resources:
  # It has no backups: a restored copy would bring ended sign-ins back, and losing it only makes people sign in again.
  SignInTable:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      TimeToLiveSpecification: { AttributeName: expires, Enabled: true }
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }

  SignInRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: lambda.amazonaws.com }
            Action: sts:AssumeRole
      Policies:
        - PolicyName: sign-in
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [SignInLogGroup, Arn] }
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:DeleteItem]
                Resource: { Fn::GetAtt: [SignInTable, Arn] }
              - Effect: Allow
                Action: dynamodb:GetItem
                Resource: { Fn::GetAtt: [CallersTable, Arn] }
                Condition:
                  ForAllValues:StringLike: { "dynamodb:LeadingKeys": ["revoked#*", "ended#*"] }
              - Effect: Allow
                Action: [dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: { Fn::GetAtt: [CallersTable, Arn] }
                Condition:
                  ForAllValues:StringLike: { "dynamodb:LeadingKeys": ["connected#*"] }
              - Effect: Allow
                Action: dynamodb:PutItem
                Resource: { Fn::GetAtt: [AuditTable, Arn] }

  SignInErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: &sign-in-alarm
        Statistic: Sum
        Period: 300
        EvaluationPeriods: 1
        Threshold: 0
        ComparisonOperator: GreaterThanThreshold
        TreatMissingData: notBreaching
        AlarmActions: [{ Ref: AlarmTopic }]
        Namespace: AWS/Lambda
        Dimensions: [{ Name: FunctionName, Value: { Ref: SignInLambdaFunction } }]
      AlarmDescription: The sign-in Lambda crashed or timed out. Assistants cannot sign in or renew their tokens.
      MetricName: Errors

  SignInThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sign-in-alarm
      AlarmDescription: Lambda throttled the sign-in Lambda. Check the account's concurrency quota.
      MetricName: Throttles

  BrokenGlassAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sign-in-alarm
      AlarmDescription: Somebody approved their own call with breakGlass. Run "notes-mcp audit --tool break-glass".
      Namespace: notes-mcp
      MetricName: BrokenGlass
      Dimensions: [{ Name: service, Value: { Ref: SignInLambdaFunction } }]
