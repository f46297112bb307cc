import * as z from 'zod';

/** The stack's outputs, by which the subcommands find a deployed stage. A default is what a stack without it does. */
export const outputsSchema = z.object({
  McpUrl: z.url(),
  Services: z.string().default('notes'),
  // Only a stack that has this has an inventory and switches.
  InventoryFormat: z.string().optional(),
  PrivateUrl: z.url(),
  NotesTableName: z.string(),
  CallersTableName: z.string(),
  AuditTableName: z.string(),
  NotesSource: z.enum(['built-in', 'api']),
  // The latest stored format that its MCP Lambda reads.
  NotesFormat: z.string().default('1'),
  // In MB.
  McpMemory: z.string().optional(),
  OwnerAllowlist: z.string(),
  Redact: z.string(),
  AuditDays: z.string(),
  SignIn: z.enum(['gateway', 'issuer']).default('issuer'),
  Scope: z.string().optional(),
  // What assistants are told to ask for besides it, with spaces between. An output cannot be empty.
  OtherScopes: z.string().default('none'),
  AlarmTopicArn: z.string(),
  ImportRoleArn: z.string().optional(),
  // With the stack's own Cognito pool:
  UserPoolId: z.string().optional(),
  AssistantClientId: z.string().optional(),
  ServiceClientId: z.string().optional(),
  TokenUrl: z.string().optional(),
});

export type Outputs = z.infer<typeof outputsSchema>;
