# One role for each function. The rights that depend on a stage's choices are added by cli/deploy/stage.ts.
Resources:
  GatewayRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: &lambda
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: lambda.amazonaws.com }
            Action: sts:AssumeRole
      Policies:
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [GatewayLogGroup, Arn] }
        - PolicyName: admit-and-audit
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: dynamodb:BatchGetItem
                Resource: { Fn::GetAtt: [CallersTable, Arn] }
                Condition:
                  ForAllValues:StringLike: { "dynamodb:LeadingKeys": ["revoked#*", "off#*"] }
              # For an approver's revocation. During an upgrade, release 0.2's gateway also runs under this role.
              - Effect: Allow
                Action: dynamodb:GetItem
                Resource: { Fn::GetAtt: [CallersTable, Arn] }
                Condition:
                  ForAllValues:StringLike: { "dynamodb:LeadingKeys": ["revoked#*"] }
              - Effect: Allow
                Action: dynamodb:UpdateItem
                Resource: { Fn::GetAtt: [CallersTable, Arn] }
                Condition:
                  ForAllValues:StringLike: { "dynamodb:LeadingKeys": ["count#*", "seen#*"] }
              - Effect: Allow
                Action: dynamodb:PutItem
                Resource: { Fn::GetAtt: [AuditTable, Arn] }

  McpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambda
      Policies:
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [McpLogGroup, Arn] }
