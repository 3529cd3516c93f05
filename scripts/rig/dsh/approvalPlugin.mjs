// A DSH plugin that passes each approval question to mockModel.ts.
export const name = "rig-approval"

export const apply = (ctx, { url }) => {
  ctx.on("approval/request", async ({ reason, signal }) => {
    const answer = await fetch(`${url}/approve`, { method: "POST", body: JSON.stringify(reason), signal })
    return (await answer.json()) ? "allowed-once" : "rejected"
  })
}
