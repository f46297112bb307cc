import * as z from 'zod';

/** The stack's outputs, by which the subcommands find a deployed stage. */
export const outputsSchema = z.object({
  StackFormat: z.string(),
  McpUrl: z.url(),
  Services: z.string(),
  PrivateUrl: z.url(),
  NotesTableName: z.string(),
  CallersTableName: z.string(),
  AuditTableName: z.string(),
  NotesSource: z.enum(['built-in', 'api']),
  // As JSON, if OpenSearch holds the notes. It names secrets, and holds none.
  NotesCluster: z.string().optional(),
  // The config's `meaning` as JSON, if it is on.
  NotesMeaning: z.string().optional(),
  // In MB.
  McpMemory: z.string(),
  OwnerAllowlist: z.string(),
  Redact: z.string(),
  // The config's `redact.keep` as JSON.
  RedactKeep: z.string(),
  AuditDays: z.string(),
  // Only a stage with the sign-in Lambda has it.
  SignIn: z.enum(['gateway', 'issuer']).default('issuer'),
  Scope: z.string(),
  // What assistants are told to ask for besides it, with spaces between. An output cannot be empty.
  OtherScopes: z.string(),
  AlarmTopicArn: z.string(),
  ImportRoleArn: z.string().optional(),
  // With the stack's own Cognito pool:
  UserPoolId: z.string().optional(),
  AssistantClientId: z.string().optional(),
  ServiceClientId: z.string().optional(),
  TokenUrl: z.string().optional(),
});

export type Outputs = z.infer<typeof outputsSchema>;
