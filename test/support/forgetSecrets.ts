import { forgetSecrets } from "../../src/domain/secrets/held.ts"

// Test files share a process, and a password of one file's config would be hidden in the text of the next.
forgetSecrets()
